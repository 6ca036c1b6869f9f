package policy

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"stopgate/agent/home"
)

// setting is one assignment in a TOML file. Settings are read from the syntax
// tree, not decoded into a struct, so that a wrong value is reported with its line.
type setting struct {
	// key is dotted and lower-case, with hyphens for underscores.
	key   string
	value *unstable.Node
}

// readSettings calls apply for each setting in the file. A missing file has none.
// An error names the file, the line and the cause.
func readSettings(path string, apply func(setting) error) error {
	data, err := home.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if offset, err := parseSettings(data, apply); err != nil {
		return fmt.Errorf("%s:%d: %w", path, 1+bytes.Count(data[:offset], []byte("\n")), err)
	}
	return nil
}

// parseSettings returns, with an error, the offset at which it arose.
func parseSettings(data []byte, apply func(setting) error) (offset int, err error) {
	var (
		parser unstable.Parser
		table  string
		seen   []string
		assign func(prefix string, pair *unstable.Node) error
	)
	keyOf := func(prefix string, node *unstable.Node) string {
		for parts := node.Key(); parts.Next(); {
			offset = int(parts.Node().Raw.Offset)
			prefix += "." + strings.ReplaceAll(strings.ToLower(string(parts.Node().Data)), "_", "-")
		}
		return prefix
	}
	assign = func(prefix string, pair *unstable.Node) error {
		key := keyOf(prefix, pair)
		if pair.Value().Kind == unstable.InlineTable {
			for pairs := pair.Value().Children(); pairs.Next(); {
				if err := assign(key, pairs.Node()); err != nil {
					return err
				}
			}
			return nil
		}
		if slices.Contains(seen, key) {
			return fmt.Errorf("%s is set twice", key[1:])
		}
		seen = append(seen, key)
		return apply(setting{key[1:], pair.Value()})
	}
	for parser.Reset(data); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind != unstable.KeyValue {
			table = keyOf("", node)
		} else if err := assign(table, node); err != nil {
			return offset, err
		}
	}
	if syntax, ok := errors.AsType[*unstable.ParserError](parser.Error()); ok {
		offset = min(len(data), cap(data)-cap(syntax.Highlight))
	}
	return offset, parser.Error()
}

func (s setting) text() (string, error) {
	if s.value.Kind != unstable.String {
		return "", fmt.Errorf("%s must be text in quotes", s.key)
	}
	return string(s.value.Data), nil
}

// texts reads a list of texts. One text alone is a list of one.
func (s setting) texts() ([]string, error) {
	if s.value.Kind == unstable.String {
		return []string{string(s.value.Data)}, nil
	}
	list, ok := []string{}, s.value.Kind == unstable.Array
	for items := s.value.Children(); ok && items.Next(); {
		list, ok = append(list, string(items.Node().Data)), items.Node().Kind == unstable.String
	}
	if !ok {
		return nil, fmt.Errorf("%s must be a list of texts in quotes", s.key)
	}
	return list, nil
}

func (s setting) count() (int, error) {
	n, err := strconv.Atoi(string(s.value.Data))
	if s.value.Kind != unstable.Integer || err != nil || n < 1 {
		return 0, fmt.Errorf("%s must be a whole number above 0", s.key)
	}
	return n, nil
}

func (s setting) flag() (bool, error) {
	if s.value.Kind != unstable.Bool {
		return false, fmt.Errorf("%s must be true or false", s.key)
	}
	return string(s.value.Data) == "true", nil
}

// choice reads one of the given words, in any letter case.
func choice[T ~string](s setting, words ...T) (T, error) {
	word := T(strings.ToLower(strings.TrimSpace(string(s.value.Data))))
	if s.value.Kind != unstable.String || !slices.Contains(words, word) {
		return "", fmt.Errorf("%s is %q, and must be one of %q", s.key, s.value.Data, words)
	}
	return word, nil
}
