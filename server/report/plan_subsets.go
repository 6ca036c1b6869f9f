package report

// PlanSubsets has the plans behind each figure of [PlanTotals]. The first is the default.
var PlanSubsets = []Subset{
	{Name: "all", Title: "All plans", condition: "true"},
	{Name: "complete", Title: "Complete", condition: "t.open = 0"},
	{Name: "open", Title: "With open steps", condition: "t.open > 0"},
	{Name: "dropped", Title: "With dropped steps", condition: "t.dropped > 0"},
}
