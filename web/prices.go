package web

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/jackc/pgx/v5"

	"stopgate/agent/event"
	"stopgate/agent/price"
	"stopgate/server/auth"
	"stopgate/server/report"
	"stopgate/server/store"
)

const (
	pricesPath = "/usage/prices"
	// maxRate is far above any price of a million tokens and any surcharge, and keeps every sum finite.
	maxRate = 100_000
)

// priceField is one number of the form.
type priceField struct {
	name, label string
	value       *float64
}

func rateFields(prefix string, r *price.Rates) []priceField {
	return []priceField{
		{prefix + "input", "Input", &r.Input}, {prefix + "output", "Output", &r.Output}, {prefix + "cache_read", "Cache read", &r.CacheRead},
		{prefix + "cache_write_5m", "Cache write, 5 min", &r.CacheWrite5m}, {prefix + "cache_write_1h", "Cache write, 1 h", &r.CacheWrite1h},
	}
}

func surchargeFields(m *price.Model) []priceField {
	return []priceField{{"fast", "Fast mode, times", &m.Fast}, {"us", "US only, times", &m.US}}
}

func decimal(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// rate writes a price with its cents, and with any smaller digits that it has.
func rate(value float64) string {
	whole, fraction, _ := strings.Cut(decimal(value), ".")
	return "$" + whole + "." + fraction + "00"[min(2, len(fraction)):]
}

// priceForm is what was typed, and what is wrong with it by field.
type priceForm struct {
	typed    url.Values
	problems map[string]string
}

func (f priceForm) input(name, label string) input {
	return input{Name: name, Label: label, Value: f.typed.Get(name), Problem: f.problems[name]}
}

// formOf fills the form with a model's prices.
func formOf(p report.Price) priceForm {
	f := priceForm{typed: url.Values{"name": {p.Name}}}
	if p.Source == report.Unpriced {
		return f
	}
	fields := rateFields("", &p.Rates)
	for _, field := range surchargeFields(&p.Model) {
		if *field.value != 0 {
			fields = append(fields, field)
		}
	}
	if p.Long != nil {
		f.typed.Set("long_above", fmt.Sprint(p.LongAbove))
		fields = append(fields, rateFields("long_", p.Long)...)
	}
	for _, field := range fields {
		f.typed.Set(field.name, decimal(*field.value))
	}
	return f
}

// prices reads the form, and notes its problems.
func (f priceForm) prices() (m price.Model) {
	fields := rateFields("", &m.Rates)
	for _, field := range surchargeFields(&m) {
		if strings.TrimSpace(f.typed.Get(field.name)) != "" {
			fields = append(fields, field)
		}
	}
	if above := f.typed.Get("long_above"); above != "" {
		for _, threshold := range price.Thresholds {
			if above == fmt.Sprint(threshold) {
				m.LongAbove, m.Long = threshold, new(price.Rates)
				fields = append(fields, rateFields("long_", m.Long)...)
			}
		}
		if m.Long == nil {
			f.problems["long_above"] = "Choose one of these sizes."
		}
	}
	for _, field := range fields {
		value, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(f.typed.Get(field.name)), "$"), 64)
		if inRange := value >= 0 && value <= maxRate; err != nil || !inRange {
			f.problems[field.name] = "Give a number from 0 to " + count(maxRate) + ", such as 3.75."
		}
		*field.value = max(value, 0)
	}
	return m
}

func (h *Handler) showPrices(w http.ResponseWriter, r *http.Request) error {
	return h.renderPrices(w, r, priceForm{})
}

func (h *Handler) renderPrices(w http.ResponseWriter, r *http.Request, f priceForm) error {
	s, err := h.open(r)
	if err != nil {
		return err
	}
	page, err := s.First(report.MaxRows).Prices(r.Context())
	if err != nil {
		return err
	}
	status := http.StatusBadRequest
	if len(f.problems) == 0 {
		status = http.StatusOK
		for _, p := range page.Rows {
			if p.Name == r.URL.Query().Get("edit") {
				f = formOf(p)
			}
		}
	}
	render(w, r, status, pricesPage(s, page.Rows, f))
	return nil
}

// changePrice overrides a model's prices, or with "reset" goes back to the list's.
func (h *Handler) changePrice(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	if !isAdmin(ctx) {
		return auth.ErrForbidden
	}
	name := price.Canonical(r.PostFormValue("name"))
	f := priceForm{r.PostForm, map[string]string{}}
	if name == "" || event.Word(name) != name || name == store.Other {
		f.problems["name"] = "Give a model's name as agents report it, such as claude-sonnet-4-5."
	}
	var prices *price.Model
	entry := auth.Entry{Action: "price.reset", Detail: name}
	if !r.PostForm.Has("reset") {
		prices = new(f.prices())
		entry = auth.Entry{Action: "price.set", Detail: fmt.Sprintf("%s: $%s in, $%s out", name, decimal(prices.Input), decimal(prices.Output))}
	}
	if len(f.problems) > 0 {
		return h.renderPrices(w, r, f)
	}
	err := pgx.BeginFunc(ctx, h.DB, func(tx pgx.Tx) error {
		if err := store.OverridePrice(ctx, tx, name, prices); err != nil {
			return err
		}
		return auth.Record(ctx, tx, entry)
	})
	if err == nil {
		http.Redirect(w, r, pricesPath+"?saved=1", http.StatusSeeOther)
	}
	return err
}

func priceColumns(admin bool) []column[report.Price] {
	type row = report.Price
	columns := []column[row]{
		textColumn("Model", func(p row) templ.Component { return cell(p.Name, "") }),
		textColumn("Source", func(p row) templ.Component { return word(p.Source) }),
	}
	for i, field := range rateFields("", new(price.Rates)) {
		columns = append(columns, numberColumn(field.label, func(p row) templ.Component {
			if p.Source == report.Unpriced {
				return cell(none, "")
			}
			return cell(rate(*rateFields("", &p.Rates)[i].value), "")
		}))
	}
	columns = append(columns, textColumn("Surcharges", func(p row) templ.Component { return cell(surcharges(p.Model), "") }))
	if admin {
		columns = append(columns, numberColumn("", priceActions))
	}
	return columns
}

func surcharges(m price.Model) string {
	var parts []string
	if m.Fast != 0 {
		parts = append(parts, "fast ×"+decimal(m.Fast))
	}
	if m.US != 0 {
		parts = append(parts, "US ×"+decimal(m.US))
	}
	if m.Long != nil {
		parts = append(parts, fmt.Sprintf("above %dK", m.LongAbove/1000))
	}
	return strings.Join(parts, ", ")
}

func thresholdOptions() []option {
	choices := []option{{"", "Never"}}
	for _, threshold := range price.Thresholds {
		choices = append(choices, option{fmt.Sprint(threshold), count(int64(threshold)) + " tokens"})
	}
	return choices
}
