#include "cli/request.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "checker/explore/client_history.h"

namespace tsafe::cli {
namespace {

constexpr int kMostThreads = 256;

std::map<std::string, double> size_units() {
  std::map<std::string, double> units{{"b", 1}};
  double factor = 1;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    factor *= 1024;
    for (const char* suffix : {"", "b", "ib"}) units[prefix + suffix] = factor;
  }
  return units;
}

void add_limits(CLI::App& command, Limits& limits) {
  command.add_option("--threads", limits.threads, "Threads to use; by default, one a core")
      ->check(CLI::Range(1, kMostThreads));
  command
      .add_option_function<double>(
          "--time-limit",
          [&](double seconds) {
            if (!std::isfinite(seconds) || seconds <= 0) {
              throw InputError("--time-limit must be a number of seconds above 0");
            }
            limits.seconds = seconds;
          },
          "Give up after this long")
      ->type_name("SECONDS");
  command
      .add_option_function<double>(
          "--memory-limit",
          [&](double bytes) {
            if (!(bytes >= 1))
              throw InputError("--memory-limit must be a size above 0, such as 512M");
            limits.bytes = static_cast<std::size_t>(std::min(bytes, 1e18));
          },
          "Give up at this much memory, such as 512M; by default, most of what is free")
      ->transform(CLI::AsNumberWithUnit(size_units()).description(""))
      ->type_name("SIZE");
}

void add_output(CLI::App& command, Output& output) {
  command.add_flag("--json", output.json, "Print one JSON object a line");
  command.add_flag("--quiet", output.quiet, "Show no progress, and only the verdict");
}

void add_changes(CLI::App& command, Output& output) {
  command.add_flag("--changes", output.changes, "Show the variables that each step changes");
}

void add_run_options(CLI::App& command, ModelCommand& model, std::vector<std::string>& properties) {
  const auto repeatable = [](CLI::Option* option) {
    option->type_name("NAME")->allow_extra_args(false)->delimiter(',');
  };
  repeatable(command.add_option("--bug", model.blueprint.settings.bugs,
                                "Remove a mechanism; may be repeated"));
  repeatable(
      command.add_option("--property", properties, "Judge only this property; may be repeated"));
  command.add_option("--trace-out", model.trace_out, "Write the run's steps, for replay")
      ->type_name("FILE");
  command
      .add_option("--history-out", model.history_out, "Write what the run's clients saw, for check")
      ->type_name("FILE");
}

void add_sampling_options(CLI::App& command, SimulateOptions& options) {
  const CLI::Range plausible(std::int64_t{1}, std::int64_t{1'000'000'000'000});
  command.add_option("--runs", options.runs, "How many; by default 1,000")
      ->check(plausible)
      ->type_name("N");
  command.add_option("--seed", options.seed, "Of the first run; each further run adds one")
      ->check(CLI::NonNegativeNumber)
      ->type_name("N");
  command.add_option("--depth", options.depth, "The most steps in a run; by default 5,000")
      ->check(CLI::Range(1, 100'000))
      ->type_name("N");
}

void add_search_options(CLI::App& command, Request& request, ExploreModel& explore) {
  command.add_flag("--safety-only", explore.options.safety_only, "Skip liveness");
  command.add_flag("--keep-going", explore.options.keep_going,
                   "After a violation, go on until every property is decided");
  Reductions& reductions = explore.blueprint.reductions;
  command.add_flag_callback(
      "--no-symmetry", [&] { reductions.symmetry = false; }, "Tell interchangeable nodes apart");
  command.add_flag_callback(
      "--no-forgetting", [&] { reductions.forgetting = false; },
      "Keep values that nothing will read again");
  command.add_flag_callback(
      "--no-coarsening", [&] { explore.options.coarsening = false; },
      "For safety too, search the model itself and not its coarse form");
  command
      .add_flag("--coarse-form", explore.blueprint.settings.coarse,
                "To test the coarse form, search it as if it were the model")
      ->excludes("--trace-out", "--history-out", "--no-coarsening");
  command.add_flag_callback(
      "--no-compression", [&] { explore.options.compression = false; }, "Store each state whole");

  CheckpointOptions& checkpoint = explore.options.checkpoint;
  CLI::Option* const folder =
      command
          .add_option("--checkpoint", checkpoint.folder,
                      "Save the search in this folder as it goes")
          ->type_name("DIR")
          ->check([](const std::string& name) { return name.empty() ? "name a folder" : ""; });
  command
      .add_option_function<double>(
          "--checkpoint-every",
          [&](double seconds) {
            if (!(seconds >= 0)) throw InputError("--checkpoint-every must be a number of seconds");
            checkpoint.seconds = seconds;
          },
          "By default, 60")
      ->type_name("SECONDS")
      ->needs(folder);
  command.add_flag("--resume", checkpoint.resume, "Go on from the checkpoint, if there is one yet")
      ->needs(folder);
  command.add_flag("--distributed", explore.distributed,
                   "Share the states among the processes that mpirun starts");
  command.add_flag("--actions", request.output.actions, "Show how often each action fired");
}

void add_model_options(CLI::App& command, const ModelType& model, Settings& settings) {
  const Instance defaults({model});
  for (const OptionInfo& option : defaults.declarations().options) {
    const auto set = [&settings, name = option.name](const std::string& value) {
      settings.options[name] = value;
    };
    CLI::Option* const added = option.choices.empty()
                                   ? command.add_flag_callback(
                                         "--" + option.name, [set] { set("true"); }, option.meaning)
                                   : command.add_option_function<std::string>(
                                         "--" + option.name, set,
                                         fmt::format("{} ({}; default {})", option.meaning,
                                                     option.choices, option.fallback));
    added->group("Model options")->type_name(option.choices.empty() ? "" : "VALUE");
  }
}

void add_reading(CLI::App& command, ReadOptions& reading) {
  command.add_option("--format", reading.format, "By default, told from the first record")
      ->type_name("NAME");
  command
      .add_option("--map", reading.map,
                  "Take a field from elsewhere, as process=/client/id; or rename its values, as "
                  "type:ok=success")
      ->type_name("FIELD=PATH")
      ->allow_extra_args(false);
}

void add_check_options(CLI::App& command, CheckHistories& check, const Workloads& workloads) {
  Interpretation& how = check.interpretation;
  command.add_option("FILE", check.files, "Histories, or - for standard input")->required();
  command
      .add_option_function<std::string>(
          "--workload",
          [&](const std::string& name) {
            require_known("workload", name, workload_names(workloads));
            how.workload = name;
          },
          fmt::format("One of {}; by default, inferred",
                      fmt::join(workload_names(workloads), ", ")))
      ->type_name("NAME");
  std::vector<std::string> levels = names_of(txn::kLevels);
  levels.emplace_back(txn::kAllLevels);
  command
      .add_option_function<std::string>(
          "--consistency",
          [&how, levels](const std::string& name) {
            require_known("level", name, levels);
            how.consistency = name;
          },
          fmt::format(
              "For transactions, one of {}; by default, the strongest that the history can show",
              fmt::join(levels, ", ")))
      ->type_name("LEVEL");
  command
      .add_flag_callback(
          "--ignore-timestamps", [&] { how.timestamps = StampUse::Ignore; },
          "Do not hold the database to read_ts and commit_ts")
      ->excludes(command.add_flag_callback(
          "--require-timestamps", [&] { how.timestamps = StampUse::Require; },
          "Refuse a committed transaction without its timestamp"));
  command
      .add_option("--total", how.total,
                  "What a bank's balances add up to; by default, as in the first read")
      ->type_name("N");
  command.add_option("--initial", how.initial, "What the object, or each key, starts as")
      ->type_name("JSON");
  command.add_flag("--independent", how.independent, "Each value is [key value]");
  command
      .add_option_function<std::string>(
          "--order", [&](const std::string& name) { how.order = order_named(name); },
          "Where real-time order comes from")
      ->type_name("file|time|session");
  command
      .add_option_function<double>(
          "--clock-slack",
          [&](double slack) {
            if (!std::isfinite(slack) || slack < 0)
              throw InputError("--clock-slack must be a duration of 0 or more");
            how.clock_slack = slack;
          },
          "Order by time, and widen every interval by this at both ends")
      ->type_name("NANOSECONDS");
  add_reading(command, check.reading);
  command
      .add_option("--witness-out", check.witness_out,
                  "On ok, write the order that explains the history")
      ->type_name("FILE");
  command
      .add_option("--minimal-out", check.minimal_out,
                  "On a violation, write the few operations that fail")
      ->type_name("FILE");
}

// CLI11 would refuse leftovers too, but without naming the choices.
void reject_leftovers(const CLI::App& command) {
  if (command.remaining().empty()) return;
  const std::string leftover =
      command.remaining().front().substr(0, command.remaining().front().find('='));
  std::vector<std::string> choices;
  if (!leftover.starts_with('-') && command.get_parent() == nullptr) {
    for (const CLI::App* known : command.get_subcommands({})) choices.push_back(known->get_name());
    reject_name("command", leftover, choices);
  }
  for (const CLI::Option* option : command.get_options()) {
    if (option->nonpositional()) choices.push_back(option->get_name());
  }
  reject_name(leftover.starts_with('-') ? "option" : "argument", leftover, choices);
}

Request parse_for(const std::vector<std::string>& arguments, const Catalogue& catalogue,
                  const ModelType* model) {
  const std::vector<ModelType>& models = catalogue.models;
  Request request;
  CLI::App app("A model checker and history checker for distributed systems", catalogue.program);
  // The examples must be of a model that the program has.
  const bool is_built_in = any(models, [](const ModelType& one) { return one.name == "spanner"; });
  const auto give_examples = [&](CLI::App& command, const std::vector<std::string>& examples) {
    std::string text = "Examples:";
    for (const std::string& example : examples)
      text += fmt::format("\n  {} {}", catalogue.program, example);
    command.footer(text);
  };
  const auto of_model = [&](const char* command, const char* options, const char* spanner_options) {
    return fmt::format("{} {} {}", command,
                       is_built_in      ? "spanner"
                       : models.empty() ? "MODEL"
                                        : models[0].name,
                       is_built_in ? spanner_options : options);
  };
  give_examples(
      app, {of_model("explore", "", "--bug no-commit-wait"), "check history.edn", "check --help"});
  app.allow_extras()->require_subcommand(0, 1)->set_version_flag("--version",
                                                                 "tsafe " TSAFE_VERSION);

  std::string name;
  CLI::App& list = *app.add_subcommand("models", "List the models, or describe one");
  list.add_option("MODEL", name, "The model to describe: its options, properties and bugs");
  list.add_flag("--json", request.output.json, "Print one JSON object a line");

  give_examples(list, {"models", of_model("models", "", "")});

  ExploreModel explore;
  CLI::App& search = *app.add_subcommand("explore", "Check every run of a model");
  search.add_option("MODEL", name, fmt::format("One of {}", fmt::join(names_of(models), ", ")));
  give_examples(
      search, {of_model("explore", "--html report.html", "--bug no-commit-wait --html report.html"),
               of_model("explore", "--help", "--help")});
  add_run_options(search, explore, explore.options.properties);
  add_search_options(search, request, explore);

  SimulateModel simulate;
  CLI::App& sample = *app.add_subcommand("simulate", "Check random runs of a model, at any size");
  sample.add_option("MODEL", name, fmt::format("One of {}", fmt::join(names_of(models), ", ")));
  give_examples(sample,
                {of_model("simulate", "--runs 100000", "--writers 12 --readers 12 --crashes 3")});
  add_run_options(sample, simulate, simulate.options.properties);
  add_sampling_options(sample, simulate.options);
  if (model != nullptr) {
    add_model_options(search, *model, explore.blueprint.settings);
    add_model_options(sample, *model, simulate.blueprint.settings);
  }

  ReplayTrace replay;
  CLI::App& rerun =
      *app.add_subcommand("replay", "Run a trace again, or check a real event log against a model");
  rerun.add_option("TRACE", replay.path, "What --trace-out wrote, or a log")->required();
  give_examples(rerun, {"replay events.jsonl"});
  for (CLI::App* const command : {&search, &sample, &rerun}) add_changes(*command, request.output);
  if (is_built_in)
    app.add_subcommand("record",
                       "Run transactions on PostgreSQL servers, and record their history");

  CheckHistories check;
  CLI::App& judge =
      *app.add_subcommand("check", "Check recorded histories for linearizability or isolation");
  add_check_options(judge, check, catalogue.workloads);
  give_examples(judge, {"check store/latest/history.edn --html report.html",
                        "check history.jsonl --consistency all"});

  VerifyWitness verify;
  CLI::App& confirm =
      *app.add_subcommand("verify", "Replay a witness from check against the definition");
  confirm.add_option("FILE", verify.file, "The history")->required();
  confirm.add_option("WITNESS", verify.witness, "What --witness-out wrote")->required();

  give_examples(
      confirm, {"check history.edn --witness-out witness.json", "verify history.edn witness.json"});

  ConvertHistory convert;
  CLI::App& rewrite = *app.add_subcommand("convert", "Write a history in tsafe's own format");
  rewrite.add_option("FILE", convert.file, "The history")->required();
  rewrite.add_option("-o,--output", convert.destination, "Where to, or - for standard output")
      ->type_name("FILE")
      ->required();
  rewrite.add_flag("--quiet", request.output.quiet, "Print nothing");
  add_reading(rewrite, convert.reading);
  give_examples(rewrite, {"convert history.edn -o history.jsonl"});

  RunSuite suite;
  CLI::App& batch = *app.add_subcommand(
      "suite", "Run the checks in a TOML file, and compare each outcome with the expected one");
  batch.add_option("FILE", suite.path, "The suite")->required();
  give_examples(batch, {"suite claims.toml --junit results.xml"});
  for (CLI::App* const command : {&search, &sample, &rerun, &judge, &batch}) {
    command->add_option("--html", request.output.html, "Also write a page to look at")
        ->type_name("FILE");
    command->add_option("--junit", request.output.junit, "Also write JUnit XML, for CI")
        ->type_name("FILE");
  }
  for (CLI::App* const command : {&search, &sample, &rerun, &judge, &confirm, &rewrite, &batch})
    add_limits(*command, request.limits);
  for (CLI::App* const command : {&search, &sample, &rerun, &judge, &confirm, &batch})
    add_output(*command, request.output);

  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return {ShowText{app.help()}};
  } catch (const CLI::CallForVersion& version) {
    return {ShowText{std::string(version.what()) + "\n"}};
  } catch (const CLI::ParseError& error) {
    throw InputError(
        fmt::format("{}; see `{} {} --help`", error.what(), catalogue.program, arguments.front()));
  }
  reject_leftovers(app);
  for (const CLI::App* const command : {&list, &rerun, &judge, &confirm, &rewrite, &batch})
    reject_leftovers(*command);
  if (judge) {
    if (check.files.size() > 1 && !(check.witness_out + check.minimal_out).empty()) {
      throw InputError("--witness-out and --minimal-out take one history at a time");
    }
    request.command = check;
  } else if (confirm) {
    request.command = verify;
  } else if (rewrite) {
    request.command = convert;
  } else if (batch) {
    request.command = suite;
  } else if (list) {
    request.command = name.empty() ? ListModels{} : ListModels{catalogue.model_named(name)};
  } else if (rerun) {
    request.command = replay;
  } else if (search || sample) {
    if (name.empty() && models.size() == 1) name = models[0].name;
    if (name.empty()) {
      throw InputError(fmt::format("name a model: {}", fmt::join(names_of(models), ", ")));
    }
    explore.blueprint.type = simulate.blueprint.type = catalogue.model_named(name);
    reject_leftovers(search ? search : sample);
    const ModelCommand& chosen = search ? static_cast<ModelCommand&>(explore) : simulate;
    if (!chosen.history_out.empty()) require_clients(chosen.blueprint);
    if (search) request.command = explore;
    if (sample) request.command = simulate;
  } else {
    throw InputError(fmt::format("name a command; see `{} --help`", catalogue.program));
  }
  return request;
}

}  // namespace

const ModelType& Catalogue::model_named(const std::string& name) const {
  const auto found = std::find_if(models.begin(), models.end(),
                                  [&](const ModelType& model) { return model.name == name; });
  if (found == models.end()) reject_name("model", name, names_of(models));
  return *found;
}

Files Request::files() const {
  Files files = std::visit(
      []<class Command>(const Command& asked) -> Files {
        if constexpr (std::is_same_v<Command, CheckHistories>) {
          return {asked.files, {asked.witness_out, asked.minimal_out}};
        } else if constexpr (std::is_same_v<Command, ConvertHistory>) {
          return {{asked.file}, {asked.destination}};
        } else if constexpr (std::is_base_of_v<ModelCommand, Command>) {
          return {{}, {asked.trace_out, asked.history_out}};
        } else if constexpr (requires { asked.path; }) {
          return {{asked.path}};
        }
        return {};
      },
      command);
  files.reports = {output.html, output.junit};
  return files;
}

// A model's options can be parsed only once the model is known.
Request parse(const std::vector<std::string>& arguments, const Catalogue& catalogue) {
  if (!arguments.empty() && arguments[0] == "record")
    return {RecordSystem{{arguments.begin() + 1, arguments.end()}}};
  for (const std::string& argument : arguments) {
    for (const ModelType& model : catalogue.models) {
      if (argument == model.name) return parse_for(arguments, catalogue, &model);
    }
  }
  return parse_for(arguments, catalogue,
                   catalogue.models.size() == 1 ? catalogue.models.data() : nullptr);
}

}  // namespace tsafe::cli
