package claim

import (
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	// slotCount is a power of two, about twice the words and phrases of the largest language.
	slotCount = 1 << 12
	// maxEntry is the length in bytes past which no word or phrase is looked up.
	maxEntry = 40
	// openingBits is the size of the filter of phrase openings, which is then a few percent full.
	openingBits = 1 << 14
)

// lexicon is a language's table with a hash index, built on first use.
// A slot points into the table, which keeps the index to a few pages.
type lexicon struct {
	entries []entry
	once    sync.Once
	*index
}

type index struct {
	slots    [slotCount]slot
	openings [openingBits / 8]byte
}

type slot struct {
	offset uint16
	entry  uint8
	length uint8
}

// meaning is what a lexicon knows of a word or phrase.
type meaning struct {
	class class
	sense sense
	known bool
	opens bool // a longer phrase may start with it
}

const hashSeed uint32 = 2166136261

func hashByte(h uint32, b byte) uint32 { return (h ^ uint32(b)) * 16777619 }

func (l *lexicon) build() {
	l.index = new(index)
	for n, e := range l.entries {
		start, h := 0, hashSeed
		for i, b := range []byte(e.words) {
			switch {
			case 'a' <= b && b <= 'z': // a letter, as nearly all are
			case b == ' ':
				l.insert(h, slot{uint16(start), uint8(n), uint8(i - start)})
				start, h = i+1, hashSeed
				continue
			case b == '_', i > start && b >= utf8.RuneSelf && utf8.RuneStart(b):
				l.markOpening(h)
			}
			h = hashByte(h, b)
		}
		l.insert(h, slot{uint16(start), uint8(n), uint8(len(e.words) - start)})
	}
}

func (l *lexicon) insert(h uint32, s slot) {
	for l.slots[h%slotCount].length != 0 {
		h++
	}
	l.slots[h%slotCount] = s
}

// markOpening notes that a phrase starts with a key of this hash. Another key of the same hash only costs a vain look further.
func (l *lexicon) markOpening(h uint32) { l.openings[h%openingBits/8] |= 1 << (h % 8) }

func (l *lexicon) text(s slot) string {
	return l.entries[s.entry].words[s.offset:][:s.length]
}

func (l *lexicon) lookup(key []byte) (m meaning) {
	l.once.Do(l.build)
	h := hashSeed
	for _, b := range key {
		h = hashByte(h, b)
	}
	m.opens = l.openings[h%openingBits/8]&(1<<(h%8)) != 0
	for ; l.slots[h%slotCount].length != 0; h++ {
		if s := l.slots[h%slotCount]; int(s.length) == len(key) && l.text(s) == string(key) {
			m.class |= l.entries[s.entry].class
			m.sense |= l.entries[s.entry].sense
			m.known = true
		}
	}
	return m
}

// appendKey appends a word in the tables' spelling, or reports that the key would be too long.
func appendKey(key []byte, word string) ([]byte, bool) {
	if len(key)+len(word) > maxEntry {
		return key, false
	}
	for i := 0; i < len(word); i++ {
		b := word[i]
		switch {
		case 'A' <= b && b <= 'Z':
			b += 'a' - 'A'
		case b == '_':
			b = 0 // an identifier is no phrase
		case b >= utf8.RuneSelf && strings.HasPrefix(word[i:], "’"):
			b, i = '\'', i+len("’")-1
		}
		key = append(key, b)
	}
	return key, true
}

// word looks up a single word.
func (l *lexicon) word(w string) meaning {
	var buf [maxEntry]byte
	key, ok := appendKey(buf[:0], w)
	if !ok {
		return meaning{}
	}
	return l.lookup(key)
}
