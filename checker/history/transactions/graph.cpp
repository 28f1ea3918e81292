#include "checker/history/transactions/graph.h"

#include <absl/container/flat_hash_map.h>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/filtered_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/iterator/counting_iterator.hpp>
#include <boost/iterator/transform_iterator.hpp>

namespace tsafe::txn {
namespace {

// Its edges point backwards, and each holds its number.
using Csr = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, EdgeId,
                                               boost::no_property, Point, EdgeId>;
using Arc = Csr::edge_descriptor;

// Boost's searches end early only by an exception.
struct Done {};

struct Sorter : boost::default_dfs_visitor {
  std::vector<Point>* order;

  static void back_edge(Arc /*arc*/, const Csr& /*csr*/) { throw Done(); }
  void finish_vertex(Point point, const Csr& /*csr*/) const { order->push_back(point); }
};

struct Below {
  const Csr* csr = nullptr;
  EdgeId limit = 0;

  bool operator()(Arc arc) const { return (*csr)[arc] < limit; }
};
using Earlier = boost::filtered_graph<Csr, Below>;

struct Tracer : boost::default_bfs_visitor {
  Point goal;
  absl::flat_hash_map<Point, Arc>* arcs;

  void examine_edge(Arc arc, const Earlier& graph) const {
    arcs->try_emplace(target(arc, graph), arc);
    if (target(arc, graph) == goal) throw Done();
  }
};

}  // namespace

struct Graph::Rows {
  Csr csr;
};

Graph::Graph(Point size, const std::vector<Edge>& edges) {
  const auto ends = [](const Edge& edge) { return std::pair(edge.to, edge.from); };
  using Ends = boost::transform_iterator<decltype(ends), std::vector<Edge>::const_iterator>;
  // NOLINTNEXTLINE(modernize-make-unique): that would copy the graph, which cannot be moved.
  rows_.reset(new Rows{Csr(boost::edges_are_unsorted_multi_pass, Ends(edges.begin(), ends),
                           Ends(edges.end(), ends), boost::counting_iterator<EdgeId>(0), size)});
}
Graph::Graph(Graph&&) noexcept = default;
Graph& Graph::operator=(Graph&&) noexcept = default;
Graph::~Graph() = default;

Point Graph::size() const { return num_vertices(rows_->csr); }

std::span<const Point> Graph::predecessors(Point point) const {
  const auto [begin, end] = adjacent_vertices(point, rows_->csr);
  return {begin, end};
}

std::optional<std::vector<Point>> Graph::sorted(std::span<const Point> hint) const {
  std::vector<Point> order;
  order.reserve(size());
  std::vector<boost::default_color_type> colours(size(), boost::white_color);
  const auto done = [&](Point point) { return colours[point] != boost::white_color; };
  const auto visit = [&](Point point) {
    if (done(point)) return;
    if (all(predecessors(point), done)) {
      colours[point] = boost::black_color;
      order.push_back(point);
    } else {
      boost::depth_first_visit(rows_->csr, point, Sorter{{}, &order}, colours.data());
    }
  };
  try {
    for (const Point point : hint) visit(point);
    for (Point point = 0; point < size(); ++point) visit(point);
  } catch (const Done&) {
    return {};
  }
  return order;
}

std::vector<std::vector<Point>> Graph::knots() const {
  std::vector<Point> components(size());
  std::vector<Point> sizes(boost::strong_components(
      rows_->csr,
      boost::make_iterator_property_map(components.begin(), get(boost::vertex_index, rows_->csr))));
  for (const Point component : components) ++sizes[component];
  std::vector<std::vector<Point>> knots;
  absl::flat_hash_map<Point, std::size_t> numbers;
  for (Point point = 0; point < size(); ++point) {
    if (sizes[components[point]] == 1 &&
        !any(predecessors(point), [&](Point other) { return other == point; }))
      continue;
    const auto [entry, added] = numbers.try_emplace(components[point], knots.size());
    (added ? knots.emplace_back() : knots[entry->second]).push_back(point);
  }
  return knots;
}

std::vector<EdgeId> Graph::path(Point from, Point to, EdgeId limit) const {
  const Csr& csr = rows_->csr;
  // Hashed, so that a short path costs little in a large graph.
  absl::flat_hash_map<Point, boost::default_color_type> colours;
  absl::flat_hash_map<Point, Arc> arcs;
  boost::queue<Point> queue;
  std::vector<EdgeId> path;
  try {
    boost::breadth_first_visit(Earlier(csr, Below{&csr, limit}), to, queue, Tracer{{}, from, &arcs},
                               boost::make_assoc_property_map(colours));
  } catch (const Done&) {
    for (Point point = from; point != to || path.empty(); point = source(arcs[point], csr))
      path.push_back(csr[arcs[point]]);
  }
  return path;
}

std::vector<std::uint32_t> places_in(const std::vector<Point>& order) {
  std::vector<std::uint32_t> places(order.size());
  for (std::uint32_t place = 0; place < order.size(); ++place) places[order[place]] = place;
  return places;
}

}  // namespace tsafe::txn
