#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace stepbench::attribution {

using LayerId = std::uint32_t;
inline constexpr LayerId no_layer = 0;
inline constexpr LayerId root_layer = 1;

struct LayerNode {
  std::string path{};
  LayerId parent = no_layer;
  std::vector<LayerId> children{};
  std::string type{};
  std::string shapes{};
  std::string holds{};
  std::int64_t calls = 0;

  bool compiled() const { return type.starts_with("compiled"); }
};

/// Layers by their paths. A parent always has a lower id than its children. The root's path is
/// empty, and a path such as "(Teacher).fc" is in a tree of its own, beside the root.
class LayerTree {
 public:
  /// Adds the layer and those above it. Beyond 20,000 layers or 64 levels, gives the nearest one.
  LayerId at(std::string_view path);
  LayerId below(LayerId parent, std::string_view name);

  LayerNode& operator[](LayerId id) { return nodes_[id]; }
  const LayerNode& operator[](LayerId id) const { return nodes_[id]; }
  std::size_t size() const { return nodes_.size(); }

  /// By id: the path in which blocks that repeat have `*` for their numbers.
  std::vector<std::string> folded_paths() const;

 private:
  std::vector<LayerNode> nodes_{{.children = {root_layer}}, {}};
  std::map<std::string, LayerId, std::less<>> ids_{{"", root_layer}};
};

}  // namespace stepbench::attribution
