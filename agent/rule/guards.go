package rule

var guardRules = [...]Rule{}

var guardObservers = [...]Observer{}

// GuardMemory is what the rules that guard tool calls and planning remember.
type GuardMemory struct{}

// GuardWorld is what the rules that guard tool calls and planning ask of the machine.
type GuardWorld interface{}
