// Package e2e tests the built programs as their users run them.
package e2e

import (
	"testing"

	"stopgate/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }
