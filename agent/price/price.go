// Package price estimates what model requests cost, from a dated table of list prices.
package price

import (
	_ "embed"
	"encoding/json"
	"maps"
	"sync"
)

// Tokens has the fields of event.Tokens, which converts to it.
type Tokens struct {
	Input, Output, CacheRead, CacheWrite5m, CacheWrite1h int64
}

// Rates are US dollars per million tokens.
type Rates struct {
	Input        float64 `json:"input"`
	Output       float64 `json:"output"`
	CacheRead    float64 `json:"cache_read"`
	CacheWrite5m float64 `json:"cache_write_5m"`
	CacheWrite1h float64 `json:"cache_write_1h"`
}

// Model is one model's prices.
type Model struct {
	Rates
	// Fast and US multiply every rate, and stack. Zero means no surcharge.
	Fast float64 `json:"fast,omitempty"`
	US   float64 `json:"us,omitempty"`
	// Long replaces the rates for the whole of a request whose prompt has more
	// than LongAbove tokens, which must be one of [Thresholds].
	LongAbove int32  `json:"long_above,omitempty"`
	Long      *Rates `json:"long,omitempty"`
}

// Thresholds are the prompt sizes at which some model's price changes.
var Thresholds = [...]int32{100_000, 200_000}

// Key is all that decides a request's rates. Tokens summed under one key can
// be priced together, and priced again when the table changes.
type Key struct {
	// Model is a name as [Canonical] returns it.
	Model string
	// Above is the largest of [Thresholds] that the prompt exceeded, or 0.
	Above    int32
	Fast, US bool
}

// KeyOf returns the key of one request.
func KeyOf(model string, promptTokens int64, fast, us bool) Key {
	key := Key{Model: Canonical(model), Fast: fast, US: us}
	for _, threshold := range Thresholds {
		if promptTokens > int64(threshold) {
			key.Above = threshold
		}
	}
	return key
}

// Table holds prices by canonical model name.
type Table struct {
	AsOf   string           `json:"as_of"`
	Models map[string]Model `json:"models"`
}

//go:embed prices.json
var builtin []byte

// Builtin returns the vendor's list prices. Callers must not change its map.
var Builtin = sync.OnceValue(func() Table {
	var table Table
	if err := json.Unmarshal(builtin, &table); err != nil {
		panic("price: decode the built-in table: " + err.Error())
	}
	return table
})

// With returns a copy of t in which the given models' prices are added or replaced.
func (t Table) With(overrides map[string]Model) Table {
	t.Models = maps.Clone(t.Models)
	for name, model := range overrides {
		t.Models[Canonical(name)] = model
	}
	return t
}

// Cost returns the price in US dollars. An unknown model is unpriced, which is not the same as free.
func (t Table) Cost(key Key, tokens Tokens) (dollars float64, priced bool) {
	model, ok := t.Models[key.Model]
	if !ok {
		return 0, false
	}
	rates := model.Rates
	if model.Long != nil && key.Above >= model.LongAbove {
		rates = *model.Long
	}
	dollars = (float64(tokens.Input)*rates.Input + float64(tokens.Output)*rates.Output +
		float64(tokens.CacheRead)*rates.CacheRead + float64(tokens.CacheWrite5m)*rates.CacheWrite5m +
		float64(tokens.CacheWrite1h)*rates.CacheWrite1h) / 1e6
	if key.Fast && model.Fast != 0 {
		dollars *= model.Fast
	}
	if key.US && model.US != 0 {
		dollars *= model.US
	}
	return dollars, true
}
