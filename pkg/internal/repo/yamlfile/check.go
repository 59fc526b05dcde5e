package yamlfile

import "go.yaml.in/yaml/v3"

const (
	maxDepth = 200
	// maxAliased is how much a file's aliases may add to it, with nodeCost for each node.
	maxAliased = 16 << 20
	nodeCost   = 32
)

// extent is the size and depth of a node with its aliases expanded.
type extent struct{ size, depth int }

// checker checks a file against the limits, and visits each node once.
type checker struct {
	uniqueKeys bool
	// byPerson is set for a file that a person has written.
	byPerson bool
	anchors  map[*yaml.Node]extent
	aliased  int
}

func (c *checker) check(n *yaml.Node, depth int) (extent, error) {
	if depth > maxDepth {
		return extent{}, tooDeep(n.Line)
	}
	if n.Kind == yaml.AliasNode {
		return c.alias(n, depth)
	}
	total := extent{size: nodeCost + len(n.Value), depth: 1}
	for _, child := range n.Content {
		e, err := c.check(child, depth+1)
		if err != nil {
			return extent{}, err
		}
		total = extent{size: total.size + e.size, depth: max(total.depth, e.depth+1)}
	}
	if n.Anchor != "" {
		if c.anchors == nil {
			c.anchors = map[*yaml.Node]extent{}
		}
		c.anchors[n] = total
	}
	if n.Kind == yaml.MappingNode && c.uniqueKeys {
		return total, checkKeys(n)
	}
	return total, nil
}

func (c *checker) alias(n *yaml.Node, depth int) (extent, error) {
	e, finished := c.anchors[n.Alias]
	c.aliased += e.size
	switch {
	case !finished && n.Alias.Kind != yaml.ScalarNode:
		return e, errorAt(n.Line, "this alias is inside its own anchor; write the value out")
	case depth+e.depth-1 > maxDepth:
		return e, tooDeep(n.Line)
	case c.aliased > maxAliased:
		return e, errorAt(n.Line, "aliases expand to more than the limit of %d MiB; nest fewer of them", maxAliased>>20)
	}
	return e, nil
}

func checkKeys(mapping *yaml.Node) error {
	lines := make(map[string]int)
	for i := 0; i < len(mapping.Content); i += 2 {
		n := mapping.Content[i]
		if isMerge(n) {
			continue
		}
		name, err := key(n)
		if err != nil {
			return err
		}
		if first, repeated := lines[name]; repeated {
			return errorAt(n.Line, "duplicate key %q, first set on line %d; "+
				"remove one, or put --- between two documents", name, first)
		}
		lines[name] = n.Line
	}
	return nil
}

func tooDeep(line int) error {
	return errorAt(line, "values are nested deeper than the limit of %d levels; flatten them", maxDepth)
}
