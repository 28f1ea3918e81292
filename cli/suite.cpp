// Each key of a [[run]] becomes the command-line option of the same name, so that one parser
// validates both.
#include "cli/suite.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>

#include "checker/history/judgement.h"

namespace tsafe::cli {
namespace {

constexpr std::size_t kMostCases = 10000;
constexpr std::size_t kMostBytes = 4 << 20;
constexpr int kMostDots = 1000;

std::string in_words(const std::set<std::string>& violated) {
  return violated.empty() ? "holds" : fmt::format("violates {}", fmt::join(violated, ", "));
}

struct Argument {
  std::string key;
  std::string value;
  std::size_t line;
};
using Arguments = std::vector<Argument>;

class SuiteReader {
 public:
  SuiteReader(const std::string& path, const Catalogue& catalogue)
      : path_(path), catalogue_(catalogue) {}

  std::vector<Case> read() {
    if (!std::filesystem::is_regular_file(path_)) throw InputError(path_ + ": no such file");
    refuse_excess();
    toml::table file;
    try {
      file = toml::parse_file(path_);
    } catch (const toml::parse_error& error) {
      fail(error.source().begin.line, std::string(error.description()));
    }
    for (const auto& [key, runs] : file) {
      if (key != "run" || !runs.is_array_of_tables()) {
        fail(key.source().begin.line,
             fmt::format("unexpected '{}'; a suite holds only [[run]] tables", key.str()));
      }
      for (const toml::node& run : *runs.as_array()) add_run(*run.as_table());
    }
    if (cases_.empty()) fail(1, "the suite has no [[run]] tables");
    return cases_;
  }

 private:
  [[noreturn]] void fail(std::size_t line, const std::string& message) const {
    throw InputError(fmt::format("{}:{}: {}", path_, line, message));
  }

  // toml++ limits other nesting, but recurses once for each part of a dotted key.
  void refuse_excess() const {
    if (std::filesystem::file_size(path_) > kMostBytes) fail(1, "a suite may be at most 4 MB long");
    std::ifstream file(path_);
    std::size_t line = 1;
    int dots = 0;
    for (char c = 0; file.get(c); line += c == '\n' ? 1 : 0) {
      dots = c == '\n' || c == ',' ? 0 : dots + (c == '.' ? 1 : 0);
      if (dots > kMostDots) fail(line, "a key or a value may have at most 1,000 dots");
    }
  }

  [[nodiscard]] Argument argument_of(std::string_view key, const toml::node& value) const {
    Argument argument{std::string(key), "", value.source().begin.line};
    value.visit([&]<class Node>(const Node& node) {
      if constexpr (toml::is_string<Node> || toml::is_number<Node> || toml::is_boolean<Node>) {
        argument.value = fmt::to_string(*node);
      }
    });
    if (argument.value.empty())
      fail(argument.line, fmt::format("{} needs a word, a number, true or false", key));
    return argument;
  }

  // A single value, or each of a list.
  [[nodiscard]] Arguments values_of(std::string_view key, const toml::node& value) const {
    if (!value.is_array() || value.as_array()->empty()) return {argument_of(key, value)};
    Arguments values;
    for (const toml::node& item : *value.as_array()) values.push_back(argument_of(key, item));
    return values;
  }

  [[nodiscard]] bool says_holds(const toml::table& run, const char* key) const {
    if (!run.contains(key)) return false;
    const Argument argument = argument_of(key, run.at(key));
    if (argument.value != "holds") {
      fail(argument.line,
           fmt::format(
               "{} can only be \"holds\"; to expect a violation, write violates = \"PROPERTY\"",
               key));
    }
    return true;
  }

  // Every combination of the options' values. Later lines vary faster.
  [[nodiscard]] std::vector<Arguments> sweep(const toml::table& run) const {
    std::vector<Arguments> options;
    for (const auto& [key, value] : run) {
      if (key != "name" && key != "expect" && key != "violates" && key != "without-bug") {
        options.push_back(values_of(key, value));
      }
    }
    std::stable_sort(options.begin(), options.end(),
                     [](const auto& a, const auto& b) { return a[0].line < b[0].line; });
    std::vector<Arguments> combinations(1);
    for (const Arguments& values : options) {
      if (cases_.size() + combinations.size() * values.size() > kMostCases) {
        fail(values[0].line, fmt::format("a suite may expand to at most {} runs", kMostCases));
      }
      std::vector<Arguments> longer;
      for (const Arguments& combination : combinations) {
        for (const Argument& value : values) longer.emplace_back(combination).push_back(value);
      }
      combinations = std::move(longer);
    }
    return combinations;
  }

  void add_run(const toml::table& run) {
    const std::size_t line = run.source().begin.line;
    const std::string name = run.contains("name") ? argument_of("name", run.at("name")).value : "";
    const Arguments violates =
        run.contains("violates") ? values_of("violates", run.at("violates")) : Arguments();
    const bool holds = says_holds(run, "expect");
    const bool holds_without_bug = says_holds(run, "without-bug");

    std::set<std::vector<std::string>> controls;
    for (Arguments arguments : sweep(run)) {
      cases_.push_back(case_of(name, line, arguments, violates));
      if (!holds_without_bug) continue;
      if (std::erase_if(arguments, [](const Argument& a) { return a.key == "bug"; }) == 0) {
        fail(line, "without-bug needs a bug");
      }
      const Case control = case_of(name, line, arguments, {});
      if (controls.insert(control.arguments).second) cases_.push_back(control);
    }
    if (holds != violates.empty())
      fail(line, "give either expect = \"holds\" or violates = \"PROPERTY\"");
  }

  [[nodiscard]] Case case_of(const std::string& name, std::size_t line, Arguments arguments,
                             const Arguments& violates) const {
    if (count(arguments, [](const Argument& argument) { return is_command(argument.key); }) != 1)
      fail(line, R"(say what to run: explore = "MODEL", simulate = "MODEL" or check = "FILE")");
    Case run{.line = line};
    const std::string command = fmt::to_string(fmt::join(words_of(arguments), " "));
    run.name = name.empty() ? command : fmt::format("{}: {}", name, command);
    for (const Argument& property : violates) {
      if (property.value.find(',') != std::string::npos)
        fail(property.line, "to name several properties, write a list");
      run.violates.insert(property.value);
      if (!has_key(arguments, "check")) {
        arguments.push_back({"property", property.value, property.line});
      } else {
        std::vector<std::string> checks = names_of(txn::kLevels);
        checks.insert(checks.end(), {kLinearizability, kTimestamps, kBank});
        if (std::find(checks.begin(), checks.end(), property.value) == checks.end())
          fail(property.line,
               fmt::format("a history can violate only {}", fmt::join(checks, ", ")));
      }
    }
    if (has_key(arguments, "explore") && violates.size() > 1)
      arguments.push_back({"keep-going", "true", line});
    for (Argument& argument : arguments) {
      if (argument.key == "check")
        argument.value = std::filesystem::path(path_).parent_path() / argument.value;
    }
    run.arguments = words_of(arguments);
    if (const auto error = error_in(arguments))
      fail(line_to_blame(arguments, *error, line), *error);
    run.request = parse(run.arguments, catalogue_);
    if (const auto* const command = std::get_if<ExploreModel>(&run.request.command)) {
      const Instance model(command->blueprint);
      for (const Property& property : model.declarations().properties) {
        if (property.kind != PropertyKind::Reachable || !run.violates.contains(property.name))
          continue;
        fail(violates[0].line,
             property.name + " is a reachable property, which cannot be violated");
      }
    }
    return run;
  }

  static bool is_command(const std::string& key) {
    return key == "explore" || key == "simulate" || key == "check";
  }

  static bool has_key(const Arguments& arguments, std::string_view key) {
    return any(arguments, [&](const Argument& argument) { return argument.key == key; });
  }

  static std::vector<std::string> words_of(const Arguments& arguments) {
    std::vector<std::string> words;
    for (const auto& [key, value, line] : arguments) {
      if (is_command(key)) {
        words.insert(words.begin(), {key, value});
      } else {
        words.push_back(fmt::format("--{}={}", key, value));
      }
    }
    return words;
  }

  [[nodiscard]] std::optional<std::string> error_in(const Arguments& arguments) const {
    try {
      const Request request = parse(words_of(arguments), catalogue_);
      if (!(request.output.html + request.output.junit).empty())
        return "a run has no report of its own; give --html or --junit to the suite";
      Files files = request.files();
      files.inputs.push_back(path_);
      refuse_losses(files);
      if (const auto* const check = std::get_if<CheckHistories>(&request.command)) {
        return std::filesystem::exists(check->files[0])
                   ? std::nullopt
                   : std::optional(check->files[0] + ": no such file");
      }
      if (const auto* const sample = std::get_if<SimulateModel>(&request.command)) {
        Progress progress;
        simulate(sample->blueprint, {sample->options.properties, 0}, Budget(), progress);
        return std::nullopt;
      }
      const auto* const command = std::get_if<ExploreModel>(&request.command);
      if (command == nullptr) return "this is not something to run";
      validate(command->blueprint, command->options);
      return std::nullopt;
    } catch (const InputError& error) {
      return error.what();
    }
  }

  // That of the last argument without which the error goes away.
  [[nodiscard]] std::size_t line_to_blame(const Arguments& arguments, const std::string& error,
                                          std::size_t line) const {
    for (std::size_t i = arguments.size(); i-- > 0;) {
      Arguments others = arguments;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
      if (is_command(arguments[i].key)) {
        line = arguments[i].line;
      } else if (error_in(others) != error) {
        return arguments[i].line;
      }
    }
    return line;
  }

  const std::string& path_;
  const Catalogue& catalogue_;
  std::vector<Case> cases_;
};

}  // namespace

std::string Ending::name() const {
  if (verdict == Verdict::Unknown) return "unknown";
  return verdict == Verdict::Ok && !caveat.empty() ? fmt::format("holds ({})", caveat)
                                                   : in_words(violated);
}

std::string Case::expectation() const { return in_words(violates); }

bool Case::expects(const Ending& outcome) const {
  if (violates.empty()) return outcome.verdict == Verdict::Ok;
  return std::includes(outcome.violated.begin(), outcome.violated.end(), violates.begin(),
                       violates.end());
}

std::vector<Case> read_suite(const std::string& path, const Catalogue& catalogue) {
  return SuiteReader(path, catalogue).read();
}

}  // namespace tsafe::cli
