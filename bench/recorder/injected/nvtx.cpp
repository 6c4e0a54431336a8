// For NVTX_INJECTION64_PATH. CUPTI could take these calls too, but misses ranges that open before CUDA
// starts, and does not tell nested ranges from free ones.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <atomic>
#include <filesystem>
#include <set>

#include "bench/recorder/injected/channel.h"

namespace blocksched::recorder {
namespace {

using trace::RangeEvent;
using Attributes = const nvtxEventAttributes_t*;

/// A handle is the address of its text, which a forked child still has.
template <class Handle>
Handle handle_of(std::string text) {
  static std::mutex mutex;
  static auto& texts = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return reinterpret_cast<Handle>(const_cast<char*>(texts.insert(std::move(text)).first->c_str()));
}

std::string text_of(const char* text) { return text == nullptr ? "" : text; }

std::string text_of(const wchar_t* text) {
  try {
    return text == nullptr ? "" : std::filesystem::path(std::u32string(text, text + wcslen(text))).string();
  } catch (const std::filesystem::filesystem_error&) {
    return "(not Unicode)";
  }
}

std::string text_of(Attributes attributes) {
  switch (attributes == nullptr ? NVTX_MESSAGE_UNKNOWN : attributes->messageType) {
    case NVTX_MESSAGE_TYPE_ASCII:
      return text_of(attributes->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
      return text_of(attributes->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
      return text_of(reinterpret_cast<const char*>(attributes->message.registered));
    default:
      return "";
  }
}

std::uint32_t name_in(nvtxDomainHandle_t domain, const std::string& text) {
  if (domain == nullptr) return channel().name(text);
  return channel().name(text_of(reinterpret_cast<const char*>(domain)) + ":" + text);
}

bool add(RangeEvent event, std::uint64_t key, std::uint32_t name = 0) {
  return channel().add({now_ns(), key, name, thread_id(), event});
}

/// Once a push has found no room, all up to its pop is dropped too, so that the rest still nests.
thread_local std::size_t dropped_depth = 0;

template <class Text>
int push(nvtxDomainHandle_t domain, Text text) {
  if (dropped_depth > 0 ||
      !add(RangeEvent::push, reinterpret_cast<std::uint64_t>(domain), name_in(domain, text_of(text)))) {
    ++dropped_depth;
    channel().count_dropped_range();
  }
  return NVTX_NO_PUSH_POP_TRACKING;
}

int pop(nvtxDomainHandle_t domain) {
  if (dropped_depth > 0) {
    --dropped_depth;
  } else {
    add(RangeEvent::pop, reinterpret_cast<std::uint64_t>(domain));
  }
  return NVTX_NO_PUSH_POP_TRACKING;
}

std::atomic<nvtxRangeId_t> ranges_started;

template <class Text>
nvtxRangeId_t start(nvtxDomainHandle_t domain, Text text) {
  const auto range = ++ranges_started;
  if (add(RangeEvent::start, range, name_in(domain, text_of(text)))) return range;
  channel().count_dropped_range();
  return 0;
}

void end(nvtxDomainHandle_t /*domain*/, nvtxRangeId_t range) {
  if (range != 0) add(RangeEvent::end, range);
}

template <class Text>
void mark(nvtxDomainHandle_t domain, Text text) {
  if (!add(RangeEvent::mark, 0, name_in(domain, text_of(text)))) channel().count_dropped_range();
}

template <class Text>
void name_thread(std::uint32_t thread, Text text) {
  channel().add({now_ns(), 0, channel().name(text_of(text)), thread, RangeEvent::name_thread});
}

template <class Text>
nvtxDomainHandle_t make_domain(Text text) {
  return handle_of<nvtxDomainHandle_t>(text_of(text));
}

template <class Text>
nvtxStringHandle_t register_text(nvtxDomainHandle_t /*domain*/, Text text) {
  return handle_of<nvtxStringHandle_t>(text_of(text));
}

template <auto Function, class... Arguments>
auto in_no_domain(Arguments... arguments) {
  return Function(nullptr, arguments...);
}

class Table {
 public:
  Table(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
    if (callbacks.GetModuleFunctionTable(module, &slots_, &size_) == 0) size_ = 0;
  }

  template <class Function>
  void set(unsigned id, Function* function) const {
    if (id <= size_ && size_ > 0 && slots_[id] != nullptr) {
      *slots_[id] = reinterpret_cast<NvtxFunctionPointer>(function);
    }
  }

 private:
  NvtxFunctionTable slots_ = nullptr;
  unsigned size_ = 0;
};

template <class Text>
void set_for_text(const Table& core, unsigned push_id, unsigned start_id, unsigned mark_id) {
  core.set(push_id, &in_no_domain<push<Text>, Text>);
  core.set(start_id, &in_no_domain<start<Text>, Text>);
  core.set(mark_id, &in_no_domain<mark<Text>, Text>);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): NVTX calls it so, once for each library that uses it.
extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t tables) {
  const auto* const callbacks = static_cast<const NvtxExportTableCallbacks*>(tables(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr) return 0;
  const Table core(*callbacks, NVTX_CB_MODULE_CORE);
  set_for_text<const char*>(core, NVTX_CBID_CORE_RangePushA, NVTX_CBID_CORE_RangeStartA,
                            NVTX_CBID_CORE_MarkA);
  set_for_text<const wchar_t*>(core, NVTX_CBID_CORE_RangePushW, NVTX_CBID_CORE_RangeStartW,
                               NVTX_CBID_CORE_MarkW);
  set_for_text<Attributes>(core, NVTX_CBID_CORE_RangePushEx, NVTX_CBID_CORE_RangeStartEx,
                           NVTX_CBID_CORE_MarkEx);
  core.set(NVTX_CBID_CORE_RangePop, &in_no_domain<pop>);
  core.set(NVTX_CBID_CORE_RangeEnd, &in_no_domain<end, nvtxRangeId_t>);
  core.set(NVTX_CBID_CORE_NameOsThreadA, &name_thread<const char*>);
  core.set(NVTX_CBID_CORE_NameOsThreadW, &name_thread<const wchar_t*>);

  const Table domains(*callbacks, NVTX_CB_MODULE_CORE2);
  domains.set(NVTX_CBID_CORE2_DomainRangePushEx, &push<Attributes>);
  domains.set(NVTX_CBID_CORE2_DomainRangePop, &pop);
  domains.set(NVTX_CBID_CORE2_DomainRangeStartEx, &start<Attributes>);
  domains.set(NVTX_CBID_CORE2_DomainRangeEnd, &end);
  domains.set(NVTX_CBID_CORE2_DomainMarkEx, &mark<Attributes>);
  domains.set(NVTX_CBID_CORE2_DomainCreateA, &make_domain<const char*>);
  domains.set(NVTX_CBID_CORE2_DomainCreateW, &make_domain<const wchar_t*>);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringA, &register_text<const char*>);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringW, &register_text<const wchar_t*>);
  return 1;
}

}  // namespace blocksched::recorder
