package rule

var planRules = [...]Rule{}

var planObservers = [...]Observer{}

// PlanMemory is what the rules that follow plans through remember.
type PlanMemory struct{}

// PlanWorld is what the rules that follow plans through ask of the machine.
type PlanWorld interface{}
