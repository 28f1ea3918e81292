// What a command line asks for.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "checker/budget.h"
#include "checker/explore/explore.h"
#include "checker/history/subject.h"
#include "traces/read_history.h"

namespace tsafe::cli {

// What the program knows how to check.
struct Catalogue {
  std::vector<ModelType> models;
  Workloads workloads;
};

struct Output {
  bool json = false;
  bool quiet = false;
  bool changes = false;
  bool actions = false;
};

struct ShowText {
  std::string text;
};

struct ListModels {
  std::optional<ModelType> model;
};

struct ExploreModel {
  Blueprint blueprint;
  ExploreOptions options;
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
  std::variant<ShowText, ListModels, ExploreModel, CheckHistories, VerifyWitness, ConvertHistory,
               RunSuite>
      command;
  Limits limits;
  Output output;
};

// Throws InputError.
Request parse(const std::vector<std::string>& arguments, const Catalogue& catalogue);

}  // namespace tsafe::cli
