// The whole command line, for models and specifications of your own:
//
//   int main(int argc, char** argv) { return tsafe::main<LeaseLock>(argc, argv); }
#pragma once

#include <concepts>
#include <memory>

#include "checker/history/specification.h"
#include "checker/history/workloads/catalogue.h"
#include "cli/command_line.h"
#include "models/catalogue.h"

namespace tsafe {
namespace detail {

template <class Part>
concept Named = requires {
  std::string(Part::kName);
};

template <class Part>
concept Applies = requires(typename Part::State state, const Operation& operation) {
  state = Part::initial(Value());
  { Part::apply(state, operation) } -> std::same_as<bool>;
  std::string(*Part::kFunctions.begin());
};

template <class Part>
void add_to(cli::Catalogue& catalogue) {
  if constexpr (!Named<Part>) {
    static_assert(Named<Part>, "give it a public name: static constexpr auto kName = \"my-name\";");
  } else if constexpr (std::is_base_of_v<Model, Part>) {
    constexpr bool kMade =
        std::is_default_constructible_v<Part> && std::is_convertible_v<Part*, Model*>;
    static_assert(
        kMade,
        "a model derives publicly from Model, and has `void steps() override` and a public "
        "constructor without arguments; every variable needs a name, and its range or ids");
    const char* summary = "";
    if constexpr (requires { Part::kSummary; }) summary = Part::kSummary;
    if constexpr (kMade) catalogue.models.push_back(model_type<Part>(Part::kName, summary));
  } else if constexpr (!Applies<Part>) {
    static_assert(Applies<Part>,
                  "a model derives from Model; a specification has kFunctions, State, `static "
                  "State initial(Value)` and `static bool apply(State&, const Operation&)`");
  } else {
    constexpr bool kOrdered = requires(typename Part::State a, typename Part::State b) { a < b; };
    static_assert(kOrdered,
                  "a specification's State must be ordered: add `auto operator<=>(const State&) "
                  "const = default;`");
    if constexpr (kOrdered) catalogue.workloads.push_back(std::make_shared<Specified<Part>>());
  }
}

}  // namespace detail

// Of models, and of specifications, it has the built-in ones if none is given.
template <class... Parts>
cli::Catalogue catalogue_of() {
  cli::Catalogue catalogue;
  (detail::add_to<Parts>(catalogue), ...);
  if (catalogue.models.empty()) catalogue.models = built_in_models();
  if (catalogue.workloads.empty()) catalogue.workloads = built_in_workloads();
  return catalogue;
}

template <class... Parts>
int main(int argc, char** argv) {
  return cli::run(argc, argv, catalogue_of<Parts...>());
}

}  // namespace tsafe
