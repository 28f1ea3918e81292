#include <tsafe/main.h>
#include <tsafe/specification.h>

#include <algorithm>

struct MaxRegister {
  static constexpr auto kName = "max-register";
  static constexpr std::array kFunctions{"raise", "read"};
  enum Function { Raise, Read };
  using State = std::int64_t;

  static std::string fault_in(const tsafe::Operation& operation) {
    const bool fits = operation.function == Read || operation.input.is(tsafe::Value::Kind::Integer);
    return fits ? "" : "raise takes an integer";
  }
  static State initial(tsafe::Value /*given*/) { return 0; }
  static bool apply(State& state, const tsafe::Operation& operation) {
    if (operation.function == Read)
      return !operation.known() || operation.output == tsafe::Value::integer(state);
    state = std::max(state, operation.input.as_integer());
    return true;
  }
};

int main(int argc, char** argv) { return tsafe::main<MaxRegister>(argc, argv); }
