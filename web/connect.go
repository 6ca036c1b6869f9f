package web

import "context"

// agentsKey holds [Handler.Agents] in the context of a page.
type agentsKey struct{}

func handsOutAgents(ctx context.Context) bool {
	has, _ := ctx.Value(agentsKey{}).(bool)
	return has
}
