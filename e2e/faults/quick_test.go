//go:build !faults

package faults

import "testing"

var scale = size{events: 12_000, cycles: 1}

// children are the processes that the test binary stands in for.
var children = map[string]func() error{"write": write}

// smallDisk leaves the quick form on the ordinary disk, where a limit on file size stands in for a full one.
func smallDisk(*testing.T, string) (fill func() (free func())) { return nil }
