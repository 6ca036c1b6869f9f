package report

import (
	"context"
	"reflect"
)

// Table is one of a view's reports. Pages call its method, and the API's routes, CSV columns and description all come from here.
type Table struct {
	Name, Summary string
	// Row is the type of its rows, whose tags name and describe the columns.
	Row reflect.Type
	// Single says that it is always one row, and so has no pages.
	Single bool
	// Unfiltered says that the range, project, person, model and rule do not apply.
	Unfiltered bool
	Parameters []Parameter
	Read       func(*View, context.Context) (Page[any], error)
}

// Parameter is one that a table takes beside the filter.
type Parameter struct {
	Name, Description string
	Required          bool
	// Values lists what it may be, unless that is any text.
	Values []string
}

// Tables lists every table.
var Tables = []Table{
	single("summary", "The totals", (*View).Summary),
	paged("series", "The totals by hour for up to two days, and else by day; the last 30 days unless a range is given", (*View).Series),
	paged("projects", "The totals by project, most stops first", (*View).Projects),
	paged("models", "The totals by model, with rates and their 95% intervals", (*View).Models),
	paged("usage-by-person", "Tokens and cost by person, in the order of their addresses", (*View).People),
	paged("rules", "Each rule that fired: its rate, what followed its blocks, their cost, and its precision", (*View).Rules),
	paged("stops", "Stops, newest first", (*View).Stops, listParameters(false)...),
	paged("blocks", "Blocked stops and refused calls, newest first", (*View).Blocks, listParameters(true)...),
	paged("sessions", "The sessions that started in the range, newest first", (*View).Sessions),
	paged("timeline", "One session's events, oldest first, each with the requests since the one before", (*View).Timeline,
		Parameter{Name: "session", Description: "The id of a row of sessions", Required: true}).unfiltered(),
	single("plan-summary", "The totals of plans and hand-offs", (*View).PlanSummary),
	paged("plans", "Each plan's latest tally, newest first", (*View).Plans, showParameter(PlanSubsets)),
	paged("handoffs", "Plans that moved to a fresh session and what that saved, newest first", (*View).Handoffs),
	single("fleet", "The totals of machines", (*View).Fleet),
	paged("machines", "Machines, the most pressing first", (*View).Machines),
	paged("machine-events", "The events behind the machines' counts, newest first", (*View).MachineEvents, activityParameters()...),
	paged("prices", "US dollars per million tokens, by model", (*View).Prices).unfiltered(),
}

func listParameters(blocks bool) []Parameter {
	return []Parameter{
		showParameter(SubsetsOf(blocks)),
		{Name: "mode", Description: "With a rule, the mode in which it fired", Values: []string{"audit", "warn", "block"}},
	}
}

func paged[R any](name, summary string, read func(*View, context.Context) (Page[R], error), parameters ...Parameter) Table {
	return Table{Name: name, Summary: summary, Row: reflect.TypeFor[R](), Parameters: parameters, Read: func(v *View, ctx context.Context) (Page[any], error) {
		page, err := read(v, ctx)
		rows := make([]any, len(page.Rows))
		for i, row := range page.Rows {
			rows[i] = row
		}
		return Page[any]{rows, page.Next}, err
	}}
}

func single[R any](name, summary string, read func(*View, context.Context) (R, error)) Table {
	return Table{Name: name, Summary: summary, Row: reflect.TypeFor[R](), Single: true, Read: func(v *View, ctx context.Context) (Page[any], error) {
		row, err := read(v, ctx)
		return Page[any]{Rows: []any{row}}, err
	}}
}

func (t Table) unfiltered() Table {
	t.Unfiltered = true
	return t
}
