// What a command line asks for.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "checker/budget.h"
#include "checker/explore/simulate.h"
#include "checker/history/subject.h"
#include "cli/catalogue.h"
#include "cli/output_file.h"
#include "traces/read_history.h"

namespace tsafe::cli {

struct Output {
  bool json = false;
  bool quiet = false;
  bool colour = false;
  bool changes = false;
  bool actions = false;
  std::string html;
  std::string junit;
  std::size_t results = 1;  // That share the page.
};

struct ShowText {
  std::string text;
};

struct ListModels {
  std::optional<ModelType> model;
};

struct ModelCommand {
  Blueprint blueprint;
  std::string trace_out;
  std::string history_out;
};

struct ExploreModel : ModelCommand {
  ExploreOptions options;
  bool distributed = false;
};

struct SimulateModel : ModelCommand {
  SimulateOptions options;
};

struct ReplayTrace {
  std::string path;
};

struct RecordSystem {
  std::vector<std::string> arguments;
};

struct CheckHistories {
  std::vector<std::string> files;
  ReadOptions reading;
  Interpretation interpretation;
  std::string witness_out;
  std::string minimal_out;
};

struct VerifyWitness {
  std::string file;
  std::string witness;
};

struct ConvertHistory {
  std::string file;
  ReadOptions reading;
  std::string destination;
};

struct RunSuite {
  std::string path;
};

struct Request {
  std::variant<ShowText, ListModels, ExploreModel, SimulateModel, ReplayTrace, RecordSystem,
               CheckHistories, VerifyWitness, ConvertHistory, RunSuite>
      command;
  Limits limits;
  Output output;

  [[nodiscard]] Files files() const;
};

// Throws InputError.
Request parse(const std::vector<std::string>& arguments, const Catalogue& catalogue);

}  // namespace tsafe::cli
