// What a model's constructor declares: options, bugs, variables and properties.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "checker/explore/packing.h"
#include "checker/explore/stepper.h"
#include "checker/ids.h"

namespace tsafe {

// What the user asks of a model. Options hold their text, as typed.
struct Settings {
  std::map<std::string, std::string> options;
  std::set<std::string> bugs;
  bool coarse = false;
};

struct OptionInfo {
  std::string name;
  std::string meaning;
  std::string choices;  // Empty for a flag.
  std::string fallback;
  std::string value;
};

struct BugInfo {
  std::string name;
  std::string meaning;
};

enum class PropertyKind { Always, Liveness, Reachable };

constexpr std::string_view name_of(PropertyKind kind) {
  if (kind == PropertyKind::Liveness) return "liveness";
  return kind == PropertyKind::Always ? "always" : "reachable";
}

struct PropertyInfo {
  std::string name;
  std::string meaning;
  PropertyKind kind = PropertyKind::Always;
  bool applies = true;  // Under the options in force.
};

struct Property : PropertyInfo {
  std::function<bool()> test;     // For liveness, the goal. Empty for a milestone.
  std::function<bool()> trigger;  // Of a leads-to property.
};

// A variable's values are the codes from 0 to `max`.
struct Domain {
  std::uint32_t max = 0;
  std::function<std::string(std::uint32_t)> show;
  const IdKind* nodes = nullptr;  // Set if the codes are nobody and then interchangeable nodes.
  bool time = false;
};

struct Coordinate {
  const IdKind* nodes;
  int index;
};

struct Variable {
  std::string name;
  Domain domain;
  std::vector<Coordinate> owners;  // The interchangeable nodes whose arrays it lies in.
  Cell* cell = nullptr;
  Word initial = 0;
  Field field;
};

// How far a client has got with its one operation. One that could stop has answers, and might have
// asked for no more.
enum class Stage { Idle, Waiting, CouldStop, Succeeded, Failed };

// As far as it is known. The values are JSON.
struct ClientRecord {
  std::string function;
  std::string input;
  std::string output;
  std::optional<Time> read_ts;
  std::optional<Time> commit_ts;
};

struct Client {
  Actor actor;
  std::function<Stage()> stage;
  std::function<ClientRecord()> record;
};

struct Declarations {
  static constexpr std::size_t kMostProperties = 64;

  Settings settings;
  std::vector<OptionInfo> options;
  std::vector<BugInfo> bugs;
  std::vector<Property> properties;
  std::deque<Variable> variables;  // Cells point into it.
  std::vector<std::pair<const IdKind*, int>> node_counts;

  int time_codes = 0;  // Zero: as many as the variables could need.
  bool time_in_ticks = false;
  const Cell* clock = nullptr;
  std::string bound;  // Why the model covers only some runs, if so.
  std::function<void()> forget;
  bool has_coarse_form = false;
  std::vector<Client> clients;

  // The array element under construction.
  std::string path;
  std::vector<Coordinate> owners;

  // The properties' numbers, kind by kind.
  [[nodiscard]] std::vector<int> property_order() const;
  void add_nodes(const IdKind& kind, int count);
  [[nodiscard]] int node_count(const IdKind* kind) const;
};

// Those of the model that this thread is constructing.
Declarations& declaring();

// Directs declaring() for as long as it lives.
class DeclarationScope {
 public:
  explicit DeclarationScope(Declarations& declarations);
  DeclarationScope(const DeclarationScope&) = delete;
  DeclarationScope& operator=(const DeclarationScope&) = delete;
  ~DeclarationScope();
};

}  // namespace tsafe
