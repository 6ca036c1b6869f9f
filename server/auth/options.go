package auth

// Options are an operator's choices about signing in. The zero value is the default.
type Options struct{}
