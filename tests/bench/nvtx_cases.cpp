// Every kind of NVTX call, with no GPU. It takes CUPTI first, as another profiler would, and then does what
// the driver does with CUDA_INJECTION64_PATH.
#include <cupti.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

int main(int argc, char** /*argv*/) {
  const auto repeat = [times = argc > 1 ? 600'000 : 0](const char* name) {
    for (int i = 0; i < times; ++i) {
      nvtxRangePushA(name);
      nvtxRangePop();
    }
  };
  std::atexit([] {
    nvtxRangePushA("at exit");
    nvtxRangePop();
  });
  nvtxRangePushA("early");
  repeat("before");
  CUpti_SubscriberHandle subscriber = nullptr;
  cuptiSubscribe(&subscriber, [](void*, CUpti_CallbackDomain, CUpti_CallbackId, const void*) {}, nullptr);
  void* const library = dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
  reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();

  repeat("after");
  nvtxRangePushW(L"wide \u00b5");
  nvtxMarkA("mark");
  nvtxRangePop();

  auto* const domain = nvtxDomainCreateA("library");
  nvtxEventAttributes_t attributes{};
  attributes.version = NVTX_VERSION;
  attributes.size = sizeof attributes;
  attributes.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  attributes.message.registered = nvtxDomainRegisterStringA(domain, "registered");
  nvtxDomainRangePushEx(domain, &attributes);
  nvtxRangePop();  // The domains nest apart.
  nvtxDomainRangePop(domain);

  const auto range = nvtxRangeStartA("handed over");
  std::thread([range] {
    nvtxNameOsThreadA(static_cast<unsigned>(gettid()), "worker");
    for (int i = 0; i < 1000; ++i) {
      nvtxRangePushA("=work");
      nvtxRangePop();
    }
    nvtxRangeEnd(range);
  }).join();

  const pid_t child = fork();
  nvtxRangePushA(child == 0 ? "child" : "left open");
  if (child != 0) waitpid(child, nullptr, 0);
}
