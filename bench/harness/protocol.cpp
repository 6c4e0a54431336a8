#include "bench/harness/protocol.h"

#include "analysis/formats/model_json.h"
#include "analysis/model/error.h"

namespace blocksched {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Case, name, experiment, variant, environment, wear, axes, sweeps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, parent_pid, leaving_pid, device, repetitions, interleave,
                                   trace_folder, companion, cases)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Found, uuids)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Ready, gpu)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Started, index)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finished, result)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Fatal, message, bad_input)

void Fatal::raise() const {
  if (bad_input) throw BadInput(message);
  throw CannotMeasure(message);
}

// CBOR, because a path need not be valid UTF-8.
std::string encode(const Job& job) {
  std::string bytes;
  Json::to_cbor(job, bytes);
  return bytes;
}

Job decode_job(std::string_view text) { return Json::from_cbor(text).get<Job>(); }

std::string encode(const Report& report) {
  return json_text(std::visit([](const auto& alternative) { return Json(alternative); }, report));
}

Report decode_report(std::string_view line) {
  const auto json = Json::parse(line);
  if (json.contains("uuids")) return json.get<Found>();
  if (json.contains("gpu")) return json.get<Ready>();
  if (json.contains("index")) return json.get<Started>();
  if (json.contains("result")) return json.get<Finished>();
  return json.get<Fatal>();
}

}  // namespace blocksched
