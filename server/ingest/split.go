package ingest

import (
	"bytes"
	"errors"
	"fmt"
)

var errUnclosed = errors.New("a quote or a bracket is not closed")

func trim(text []byte) []byte { return bytes.Trim(text, " \t\r\n") }

// members calls each with every member of an object or element of an array.
// It heeds only quotes and brackets, so that whatever else is wrong with one member stays that member's fault.
func members(text []byte, opening, closing byte, each func([]byte) error) error {
	if text = trim(text); len(text) < 2 || text[0] != opening || text[len(text)-1] != closing {
		return fmt.Errorf("want %c…%c", opening, closing)
	}
	rest := trim(text[1 : len(text)-1])
	for more := len(rest) > 0; more; {
		end, err := separator(rest, ',')
		if err != nil {
			return err
		}
		if err := each(trim(rest[:end])); err != nil {
			return err
		}
		if more = end < len(rest); more {
			rest = rest[end+1:]
		}
	}
	return nil
}

// separator returns the index of the first sep outside quotes and brackets, or else the text's length.
func separator(text []byte, sep byte) (int, error) {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			if i >= len(text) {
				return 0, errUnclosed
			}
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return 0, errors.New("a bracket closes that was not opened")
			}
		case sep:
			if depth == 0 {
				return i, nil
			}
		}
	}
	if depth > 0 {
		return 0, errUnclosed
	}
	return len(text), nil
}
