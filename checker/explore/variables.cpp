#include "checker/explore/variables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tsafe {
namespace {

std::string qualified(const std::string& path, std::string_view name) {
  return fmt::format("{}{}{}", path, path.empty() || name.empty() ? "" : ".", name);
}

Variable& declare(std::string_view name, Domain domain, Cell* cell) {
  Declarations& model = declaring();
  return model.variables.emplace_back(
      Variable{qualified(model.path, name), std::move(domain), model.owners, cell});
}

}  // namespace

// Until the state is laid out, the cell reads and writes its initial value.
Cell::Cell(std::string_view name, Domain domain)
    : variable_(&declare(name, std::move(domain), this)),
      word_(&variable_->initial),
      max_(variable_->domain.max) {}

void Cell::bind(Word* state) {
  word_ = state + variable_->field.word;
  shift_ = variable_->field.shift;
  mask_ = variable_->field.mask;
  max_ = variable_->domain.max;
}

void Cell::overflow(std::uint32_t code) const {
  const auto& [name, domain] = std::tie(variable_->name, variable_->domain);
  if (domain.time) throw ModelError(fmt::format("{} cannot hold this timestamp", name));
  throw ModelError(fmt::format("{} cannot hold {}: it ranges from {} to {}", name,
                               domain.show(code), domain.show(0), domain.show(max_)));
}

namespace detail {

Domain integer_domain(Range range) {
  if (range.max < range.min) model_error("a variable's range is empty");
  return {range.max * 1U - range.min,
          [range](std::uint32_t code) { return shown(static_cast<int>(code + range.min)); }};
}

Domain id_domain(const IdKind& kind, int count) {
  if (kind.interchangeable) declaring().add_nodes(kind, count);
  return {static_cast<std::uint32_t>(count),
          [&kind](std::uint32_t code) { return kind.name(static_cast<int>(code) - 1); },
          kind.interchangeable ? &kind : nullptr};
}

Domain subset_domain(const IdKind& kind, int count) {
  using Members = Subset<Id<"member">>;
  if (count > Members::kCapacity) model_error("a set variable has at most 32 members");
  return {static_cast<std::uint32_t>((Word{1} << count) - 1), [&kind](std::uint32_t code) {
            std::vector<std::string> names;
            for (const auto id : Members::from_bits(code)) names.push_back(kind.name(id.index()));
            return fmt::format("{{{}}}", fmt::join(names, ", "));
          }};
}

Domain time_domain() {
  return {.max = Timeline::kMostCodes - 1,
          .show = [](std::uint32_t code) { return shown(Time::tick(static_cast<int>(code))); },
          .time = true};
}

ElementScope::ElementScope(std::string_view array, const IdKind& kind, int index)
    : path_length_(declaring().path.size()), owners_(declaring().owners.size()) {
  Declarations& model = declaring();
  model.path = fmt::format("{}[{}]", qualified(model.path, array), kind.short_name(index));
  if (kind.interchangeable) model.owners.push_back({&kind, index});
}

ElementScope::~ElementScope() {
  declaring().path.resize(path_length_);
  declaring().owners.resize(owners_);
}

std::vector<Cell*> cells_from(std::size_t first_variable) {
  std::vector<Cell*> cells;
  const auto& variables = declaring().variables;
  for (std::size_t i = first_variable; i < variables.size(); ++i) {
    cells.push_back(variables[i].cell);
  }
  return cells;
}

}  // namespace detail
}  // namespace tsafe
