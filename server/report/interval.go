package report

import "math"

// Estimate is a figure with its 95% interval.
type Estimate struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// share returns part over whole with its Wilson score interval, which stays honest for small
// samples and at 0 and 1. It is nil if there is nothing to divide.
func share(part, whole int64) *Estimate {
	if whole <= 0 {
		return nil
	}
	const z = 1.959964
	p, n := float64(part)/float64(whole), float64(whole)
	centre := (p + z*z/(2*n)) / (1 + z*z/n)
	margin := z * math.Sqrt(p*(1-p)/n+z*z/(4*n*n)) / (1 + z*z/n)
	return &Estimate{p, min(p, max(0, centre-margin)), max(p, min(1, centre+margin))}
}

func perHundred(part, whole int64) *Estimate {
	s := share(part, whole)
	if s == nil {
		return nil
	}
	return &Estimate{100 * s.Value, 100 * s.Low, 100 * s.High}
}

// CostPerProven returns the cost of a proven stop, or nil with none proven or anything unpriced. Its interval
// is that of the share of stops that are proven, and leaves out how much the cost of one stop varies.
func (t Totals) CostPerProven() *Estimate {
	if t.Proven == 0 || t.Unpriced > 0 || t.Tokens.Requests == 0 {
		return nil
	}
	s, perStop := share(t.Proven, t.Stops), t.Cost/float64(t.Stops)
	return &Estimate{perStop / s.Value, perStop / s.High, perStop / s.Low}
}
