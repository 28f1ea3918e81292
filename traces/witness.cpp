#include "traces/witness.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>

#include "traces/import/formats.h"
#include "traces/input_error.h"

namespace tsafe {
namespace {

constexpr int kWitnessVersion = 1;

std::vector<std::uint32_t> numbers_in(Value list) {
  std::vector<std::uint32_t> numbers;
  for (const Value item : list.items()) {
    if (!item.is(Value::Kind::Integer) || item.as_integer() < 0 ||
        item.as_integer() > std::numeric_limits<std::uint32_t>::max()) {
      throw InputError(fmt::format("{} is not the number of an event", item.brief()));
    }
    numbers.push_back(item.as_integer());
  }
  return numbers;
}

Witness witness_from(Value file) {
  using enum Value::Kind;
  const auto text = [](Value value) { return std::string(value.text()); };
  if (required(file, "tsafe_witness") != Value::integer(kWitnessVersion))
    throw InputError("this version of tsafe cannot read its version");
  Witness witness{
      .reading = {text(required(file, "format", String))},
      .interpretation = {
          text(required(file, "workload", String)), text(required(file, "initial", String)),
          required(file, "independent", Boolean) == Value::boolean(true),
          order_named(text(required(file, "order", String))),
          static_cast<double>(required(file, "clock_slack").as_number().value_or(-1))}};
  if (witness.interpretation.clock_slack < 0) throw InputError("its clock slack is not a duration");
  for (const Value entry : required(file, "map", List).items())
    witness.reading.map.push_back(text(entry));
  witness.evidence = {numbers_in(required(file, "calls", List)), text(file.field("level")),
                      numbers_in(file.field("sources")), numbers_in(file.field("placements"))};
  witness.interpretation.consistency = text(file.field("consistency"));
  witness.interpretation.total = text(file.field("total"));
  if (file.field("ignore_timestamps") == Value::boolean(true))
    witness.interpretation.timestamps = StampUse::Ignore;
  return witness;
}

}  // namespace

Order order_named(const std::string& name) {
  require_known("order", name, {"file", "time", "session"});
  return name == "file" ? Order::File : name == "time" ? Order::Time : Order::Session;
}

void write_witness(const Witness& witness, std::ostream& out) {
  std::vector<std::string> map;
  for (const std::string& entry : witness.reading.map) map.push_back(json_quoted(entry));
  const Interpretation& how = witness.interpretation;
  const Evidence& evidence = witness.evidence;
  out << fmt::format(
      R"({{"tsafe_witness":{},"format":{},"map":[{}],"workload":{},"initial":{},"independent":{},"order":"{}","clock_slack":{},)",
      kWitnessVersion, json_quoted(witness.reading.format), fmt::join(map, ","),
      json_quoted(how.workload), json_quoted(how.initial), how.independent,
      name_of(how.order.value_or(Order::File)), how.clock_slack.value_or(0));
  if (!how.total.empty()) out << fmt::format(R"("total":{},)", json_quoted(how.total));
  if (!evidence.level.empty()) {
    out << fmt::format(
        R"("consistency":{},"ignore_timestamps":{},"level":{},"sources":[{}],"placements":[{}],)",
        json_quoted(how.consistency), how.timestamps == StampUse::Ignore,
        json_quoted(evidence.level), fmt::join(evidence.sources, ","),
        fmt::join(evidence.placements, ","));
  }
  out << fmt::format("\"calls\":[{}]}}\n", fmt::join(evidence.calls, ","));
}

Witness read_witness(const std::string& path, const ReadWatcher& watch) {
  ValuePool values;
  std::optional<Witness> witness;
  for_each_object(path, watch, values, [&](Value record, std::uint32_t /*line*/) {
    try {
      if (witness) throw InputError("it has a second record");
      witness = witness_from(record);
    } catch (const InputError& error) {
      throw InputError(fmt::format("this is not a usable witness: {}", error.what()));
    }
  });
  if (!witness) throw InputError(path + ": this is not a usable witness: it is empty");
  return *std::move(witness);
}

}  // namespace tsafe
