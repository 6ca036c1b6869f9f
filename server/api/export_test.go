package api

// What the tests of package api_test need of this one.
var (
	JSONFields = jsonFields
	Inert      = inert
)
