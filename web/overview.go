package web

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"stopgate/server/report"
)

const (
	// latestBlocks fills a screen.
	latestBlocks = 20
	// defaultDays shows a trend, and a first block is still a visible bar.
	defaultDays = 7
)

// ranges are the numbers of days on offer, each ending today.
var ranges = []int{1, defaultDays, 30, 90, 365}

type overviewData struct {
	report.Filter
	query    url.Values
	days     int
	server   string
	totals   report.Totals
	series   []report.Point
	projects []report.Project
	blocks   []report.Block
}

func (h *Handler) overview(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	view, err := h.view(r)
	if err != nil {
		return err
	}
	team, err := h.DB.Team(ctx)
	if err != nil {
		return err
	}
	d := overviewData{query: r.URL.Query(), server: team.URL}
	if view.To.IsZero() {
		view.To = report.Midnight(h.Now().In(view.Zone), 1)
	}
	if view.From.IsZero() {
		if d.days, _ = strconv.Atoi(d.query.Get("days")); !slices.Contains(ranges, d.days) {
			d.days = defaultDays
		}
		view.From = report.Midnight(view.To.In(view.Zone), -d.days)
	}
	d.Filter = view.Filter
	if d.totals, err = view.Summary(ctx); err != nil {
		return err
	}
	if d.series, err = view.Series(ctx); err != nil {
		return err
	}
	if d.projects, err = view.Projects(ctx); err != nil {
		return err
	}
	if d.blocks, err = view.Blocks(ctx, latestBlocks); err != nil {
		return err
	}
	render(w, r, http.StatusOK, overviewPage(d))
	return nil
}

// link returns this page's URL with one parameter changed, or removed if its value is empty.
func (d overviewData) link(name, value string) string {
	query := maps.Clone(d.query)
	if name == "days" {
		query.Del("from")
		query.Del("to")
	}
	if query.Del(name); value != "" {
		query.Set(name, value)
	}
	return "/?" + query.Encode()
}

func rangeName(days int) string {
	if days == 1 {
		return "Today"
	}
	return strconv.Itoa(days) + " days"
}

// chart is what charts.js draws. A nil value is a gap.
type chart struct {
	Label  string     `json:"label"`
	Unit   string     `json:"unit"`
	Zone   string     `json:"zone"`
	Times  []int64    `json:"times"`
	Values []*float64 `json:"values"`
}

func (d overviewData) charts() []chart {
	charts := []chart{{Label: "Stops"}, {Label: "Block rate", Unit: "%"}, {Label: "Tokens"}}
	for _, p := range d.series {
		var rate *float64
		if p.Stops > 0 {
			rate = new(100 * float64(p.Blocks) / float64(p.Stops))
		}
		for i, value := range []*float64{new(float64(p.Stops)), rate, new(float64(p.Tokens.All()))} {
			c := &charts[i]
			c.Zone, c.Times, c.Values = d.Zone.String(), append(c.Times, p.Time.Unix()), append(c.Values, value)
		}
	}
	return charts
}
