package web

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"strings"
)

// entry is one link of the navigation.
type entry struct {
	path, name string
	// icon is the outline of a 16 by 16 drawing.
	icon  string
	admin bool
}

var (
	// reportEntries share a filter, which follows the reader from one to the next.
	reportEntries = []entry{
		{"/", "Overview", "M2 9.5 5.5 6l3 3L14 3.5M2 13.5h12", false},
		{"/projects", "Projects", "M2 4.5a1 1 0 0 1 1-1h3l1.5 1.5H13a1 1 0 0 1 1 1v5.5a1 1 0 0 1-1 1H3a1 1 0 0 1-1-1z", false},
		{"/models", "Models", "m8 2 5.5 3v6L8 14l-5.5-3V5zM2.5 5 8 8l5.5-3M8 8v6", false},
		{"/blocks", "Blocks", "M5.5 2h5L14 5.5v5L10.5 14h-5L2 10.5v-5zM5.5 8h5", false},
		{"/sessions", "Sessions", "m3 4.5 3.5 3.5L3 11.5M8.5 12H13", false},
		{"/plans", "Plans", "m2 4.5 1.2 1.2L5.5 3.2M2 11l1.2 1.2 2.3-2.5M8 4.5h6M8 11h6", false},
		{"/rules", "Rules", "M8 2 3 4v4c0 3 2.2 5 5 6 2.8-1 5-3 5-6V4z", false},
		{"/usage", "Usage", "M3.5 13.5v-4M8 13.5v-11M12.5 13.5v-7", false},
		{"/machines", "Machines", "M3 3.5h10v7H3zM1.5 13h13", false},
	}
	teamEntries = []entry{
		{"/policy", "Policy", "M2 5h7M12 5h2M2 11h2M7 11h7M10.5 3v4M5.5 9v4", false},
		{"/people", "People", "M6 7.5a2.25 2.25 0 1 0 0-4.5 2.25 2.25 0 0 0 0 4.5M2 13c.3-2 1.8-3 4-3s3.7 1 4 3M10.5 3.2a2.2 2.2 0 0 1 0 4.1M12 10.3c1.1.4 1.8 1.3 2 2.7", true},
		{"/admin-log", "Admin log", "M8 14A6 6 0 1 0 8 2a6 6 0 0 0 0 12M8 5v3l2 1.5", true},
	}
)

type addressKey struct{}

// place is a page's URL, with its filter read once for the thousands of links that a table can have.
type place struct {
	url    url.URL
	filter url.Values
}

func withAddress(r *http.Request) context.Context {
	here, query := place{*r.URL, url.Values{}}, r.URL.Query()
	for _, name := range filterParameters {
		if value := query.Get(name); value != "" {
			here.filter.Set(name, value)
		}
	}
	return context.WithValue(r.Context(), addressKey{}, &here)
}

func placeOf(ctx context.Context) *place {
	if here, ok := ctx.Value(addressKey{}).(*place); ok {
		return here
	}
	return &place{filter: url.Values{}}
}

// address returns the URL of the page being rendered.
func address(ctx context.Context) *url.URL { return &placeOf(ctx).url }

// current is the value of aria-current for a link to path.
func current(ctx context.Context, path string) string {
	here := address(ctx).Path
	if here == "/stops" { // The rows behind the overview have no entry of their own.
		here = "/"
	}
	if here == path || strings.HasPrefix(here, path+"/") {
		return "page"
	}
	return "false"
}

// filterParameters are those that mean the same on every report.
var filterParameters = []string{"days", "from", "to", "tz", "project", "person", "model", "rule"}

func filterOf(ctx context.Context) url.Values { return maps.Clone(placeOf(ctx).filter) }

// link returns the URL of path under this page's filter, changed by pairs of a name and a value. An empty value removes its name.
func link(ctx context.Context, path string, changes ...string) string {
	return withQuery(path, filterOf(ctx), changes)
}

// relink is like [link] for this page, and keeps its own parameters too, but for its place in a list.
func relink(ctx context.Context, changes ...string) string {
	query := address(ctx).Query()
	query.Del("after")
	return withQuery(address(ctx).EscapedPath(), query, changes)
}

func withQuery(path string, query url.Values, changes []string) string {
	return withRawQuery(path, changed(query, changes))
}

func changed(query url.Values, changes []string) url.Values {
	for i := 0; i < len(changes); i += 2 {
		query.Set(changes[i], changes[i+1])
	}
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	return query
}

// withRawQuery keeps empty values.
func withRawQuery(path string, query url.Values) string {
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}
