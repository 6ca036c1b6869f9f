package guard

import (
	_ "embed" // for the method
	"strconv"
	"strings"
)

//go:embed method.md
var method string

// Method returns the built-in interview method, for options of the given number of sentences.
func Method(sentences int) string {
	return strings.ReplaceAll(method, "{sentences}", strconv.Itoa(sentences))
}

// Reminder stands for the method on later prompts. It holds for a team's own method too.
const Reminder = "stopgate: keep to the interview method that you were given earlier in this session. " +
	"Say which branch you are taking, settle what is still open before you write the plan, " +
	"and put all that a question needs inside its box."
