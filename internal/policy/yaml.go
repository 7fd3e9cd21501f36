package policy

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/council-action/council-action/internal/text"
)

// document walks a YAML file node by node, so that every fault has a line.
type document struct {
	file string
	// expansion counts what the braces of all its globs add.
	expansion *expansion
}

func newDocument(file string) document { return document{file, new(expansion)} }

func (d document) errorf(n *yaml.Node, format string, args ...any) error {
	return &Error{d.file, max(n.Line, 1), text.Clip(fmt.Sprintf(format, args...), 1000)}
}

var syntaxError = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// root returns the file's one document, which is null if the file is empty.
func (d document) root(content string) (*yaml.Node, error) {
	root := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	decoder := yaml.NewDecoder(strings.NewReader(content))
	for {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		switch {
		case errors.Is(err, io.EOF):
			return root, d.checkAliases(root)
		case err != nil:
			m := syntaxError.FindStringSubmatch(err.Error())
			line, _ := strconv.Atoi(m[1])
			return nil, d.errorf(&yaml.Node{Line: line}, "not valid YAML: %s (use plain spaces to indent and after a colon, and quote a value that starts with * or @, or holds [ or {)", m[2])
		case null(doc.Content[0]):
		case !null(root):
			return nil, d.errorf(&doc, "a second YAML document starts here: remove the ---")
		default:
			root = doc.Content[0]
		}
	}
}

// maxExpandedBytes is more than a file within maxFileBytes can hold without aliases.
const maxExpandedBytes = 4 * maxFileBytes

// checkAliases refuses a document that its aliases make huge, or endless.
func (d document) checkAliases(root *yaml.Node) error {
	const maxDepth = 32
	size := 0
	var walk func(n *yaml.Node, depth int) (over *yaml.Node)
	walk = func(n *yaml.Node, depth int) *yaml.Node {
		size += 1 + len(n.Value)
		if size > maxExpandedBytes || depth > maxDepth {
			return n
		}
		if n.Kind == yaml.AliasNode && walk(n.Alias, depth+1) != nil {
			return n
		}
		for _, child := range n.Content {
			if over := walk(child, depth+1); over != nil {
				return over
			}
		}
		return nil
	}
	if over := walk(root, 0); over != nil {
		return d.errorf(over, "with its aliases written out, the YAML is over %d KiB or %d levels deep", maxExpandedBytes>>10, maxDepth)
	}
	return nil
}

// empty reports whether a value is unset: null, blank, or a list or mapping of nothing else.
func empty(n *yaml.Node) bool {
	n = resolve(n)
	if n.Kind == yaml.ScalarNode {
		return null(n) || strings.TrimSpace(n.Value) == ""
	}
	return !slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !empty(child) })
}

// listItems returns a list's entries. Any other value is a list of one.
func listItems(n *yaml.Node) []*yaml.Node {
	if n.Kind == yaml.SequenceNode {
		return n.Content
	}
	return []*yaml.Node{n}
}

func null(n *yaml.Node) bool { return n.Tag == "!!null" }

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// mapping hands each value to the function of its key. A null value is unset.
func (d document) mapping(n *yaml.Node, fields map[string]func(*yaml.Node) error) error {
	keys := strings.Join(slices.Sorted(maps.Keys(fields)), ", ")
	return d.pairs(n, "expected `key: value` lines, with the keys "+keys, func(key, value *yaml.Node) error {
		field, known := fields[key.Value]
		switch {
		case !known:
			return d.errorf(key, "unknown key %q: the keys are %s", key.Value, keys)
		case null(value):
			return nil
		}
		return field(value)
	})
}

// pairs walks a mapping whose keys are free. expected is the message for anything else.
func (d document) pairs(n *yaml.Node, expected string, pair func(key, value *yaml.Node) error) error {
	n = resolve(n)
	if null(n) {
		return nil
	} else if n.Kind != yaml.MappingNode {
		return d.errorf(n, "%s", expected)
	}
	seen := map[string]bool{}
	for nodes := range slices.Chunk(n.Content, 2) {
		key := nodes[0]
		switch {
		case key.Kind != yaml.ScalarNode || key.Value == "":
			return d.errorf(key, "%s", expected)
		case key.Tag == "!!merge":
			return d.errorf(key, "YAML's merge key << is not supported: write the keys out")
		case seen[key.Value]:
			return d.errorf(key, "%q is set twice: keep one", key.Value)
		}
		seen[key.Value] = true
		if err := pair(key, resolve(nodes[1])); err != nil {
			return err
		}
	}
	return nil
}

func (d document) each(n *yaml.Node, name string, item func(document, *yaml.Node) error) error {
	if n.Kind != yaml.SequenceNode {
		return d.errorf(n, "%s must be a list, with a - before each entry", name)
	}
	for _, child := range n.Content {
		if err := item(d, child); err != nil {
			return err
		}
	}
	return nil
}

func (d document) scalar(n *yaml.Node, name string) (string, error) {
	n = resolve(n)
	switch {
	case n.Kind != yaml.ScalarNode:
		return "", d.errorf(n, "%s takes a plain value here, not a list or a mapping", name)
	case !strings.HasPrefix(n.Tag, "!!"):
		return "", d.errorf(n, "%s: YAML reads %q as a tag, and a glob cannot start with !", name, n.Tag)
	case null(n):
		return "", nil
	}
	return strings.TrimSpace(n.Value), nil
}

func (d document) text(to *string, name string) func(*yaml.Node) error {
	return func(n *yaml.Node) (err error) {
		*to, err = d.scalar(n, name)
		return err
	}
}

func (d document) globs(to *Globs) func(*yaml.Node) error {
	return func(n *yaml.Node) error {
		var all Globs
		for _, item := range listItems(n) {
			value, err := d.scalar(item, "paths")
			if err != nil {
				return err
			}
			globs, err := parseGlobs(value)
			if err == nil {
				err = d.expansion.add(globs)
			}
			if err != nil {
				return d.errorf(item, "paths: %v", err)
			}
			all = append(all, globs...)
		}
		if len(all) > 0 {
			*to = all
		}
		return nil
	}
}
