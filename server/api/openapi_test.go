package api_test

import (
	"encoding/json"
	"flag"
	"maps"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-chi/chi/v5"

	"stopgate/agent/event"
	"stopgate/server/api"
	"stopgate/server/app/apptest"
	"stopgate/server/auth"
	"stopgate/server/report"
)

var update = flag.Bool("update", false, "rewrite openapi.json")

type object = map[string]any

// description builds the OpenAPI file from the tables and the Go types that the server encodes.
type description struct{ paths, schemas object }

func ref(kind, name string) object { return object{"$ref": "#/components/" + kind + "/" + name} }

func (d description) schema(t reflect.Type) object {
	switch {
	case t == reflect.TypeFor[time.Time]():
		return object{"type": "string", "format": "date-time"}
	case t == reflect.TypeFor[json.RawMessage]():
		return object{"type": "object"}
	case t.Kind() == reflect.Pointer:
		return object{"anyOf": []any{d.schema(t.Elem()), object{"type": "null"}}}
	case t.Kind() == reflect.Slice:
		return object{"type": "array", "items": d.schema(t.Elem())}
	case t.Kind() == reflect.Map:
		return object{"type": "object", "additionalProperties": d.schema(t.Elem())}
	case t.Kind() == reflect.String:
		return object{"type": "string"}
	case t.Kind() == reflect.Bool:
		return object{"type": "boolean"}
	case t.Kind() == reflect.Float64:
		return object{"type": "number"}
	case t.Kind() != reflect.Struct:
		return object{"type": "integer"}
	}
	properties := object{}
	for _, field := range api.JSONFields(t) {
		property := d.schema(field.Type)
		if doc := field.Tag.Get("doc"); doc != "" {
			property["description"] = doc
		}
		properties[field.Name] = property
	}
	name := strings.TrimPrefix(t.String(), "report.")
	d.schemas[name] = object{"type": "object", "properties": properties}
	return ref("schemas", name)
}

func content(mediaType string, schema object) object {
	return object{mediaType: object{"schema": schema}}
}

// operation adds a route. Its security names the schemes of which it takes any one.
func (d description) operation(method, name, summary string, answer object, schemes ...string) object {
	security := []any{}
	for _, scheme := range schemes {
		security = append(security, object{scheme: []any{}})
	}
	operation := object{
		"operationId": strings.NewReplacer("/", "-", ".", "-").Replace(name), "summary": summary, "security": security,
		"responses": object{"200": object{"description": "OK", "content": answer}, "default": ref("responses", "problem")},
	}
	d.paths[api.Prefix+name] = object{method: operation}
	return operation
}

func parameter(p report.Parameter, kind string) object {
	schema := object{"type": kind}
	if p.Values != nil {
		schema["enum"] = p.Values
	}
	return object{"name": p.Name, "in": "query", "description": p.Description, "required": p.Required, "schema": schema}
}

func (d description) table(table report.Table) {
	var shared []string
	row := d.schema(table.Row)
	if !table.Unfiltered {
		shared = append(shared, "days", "from", "to", "tz", "project", "person", "model", "rule")
	}
	if !table.Single {
		shared = append(shared, "limit", "after")
		next := object{"type": "string", "description": "The value of after for the next page; absent on the last"}
		row = object{"type": "object", "required": []string{"rows"}, "properties": object{"rows": object{"type": "array", "items": row}, "next": next}}
	}
	parameters := []any{}
	for _, name := range shared {
		parameters = append(parameters, ref("parameters", name))
	}
	for _, p := range table.Parameters {
		parameters = append(parameters, parameter(p, "string"))
	}
	d.operation("get", table.Name, table.Summary, content("application/json", row), "read", "session")["parameters"] = parameters
	d.operation("get", table.Name+".csv", "The rows of "+table.Name+" as CSV", content("text/csv", object{"type": "string"}), "read", "session")["parameters"] = parameters
}

func sharedParameters() object {
	all := object{}
	for _, p := range [][3]string{
		{"days", "integer", "This many days, ending with today or with to. Not with from"},
		{"from", "string", "The first date, or an RFC 3339 time, which is rounded down to a quarter of an hour"},
		{"to", "string", "The last date, or an RFC 3339 time, which is rounded up to a quarter of an hour and left out"},
		{"tz", "string", "The IANA zone of the dates; by default the team's"},
		{"project", "string", "A project's name, or " + report.None},
		{"person", "string", "An e-mail address. A member may give only their own, unless the team has opened its figures"},
		{"model", "string", "A model's name, or " + report.None},
		{"rule", "string", "Keeps the stops on which the rule fired, and the tokens spent answering its blocks"},
		{"limit", "integer", "The most rows to return"},
		{"after", "string", "The next of the previous page"},
	} {
		all[p[0]] = parameter(report.Parameter{Name: p[0], Description: p[2]}, p[1])
	}
	return all
}

func describe() object {
	d := description{object{}, object{}}
	of := func(value any) object { return content("application/json", d.schema(reflect.TypeOf(value))) }
	for _, table := range slices.Concat(report.Tables, new(api.Handler).TeamTables(), new(api.Handler).AdminTables()) {
		d.table(table)
	}
	d.operation("get", "openapi.json", "This file", content("application/json", object{"type": "object"}), "read", "session")
	d.operation("get", "hello", "Who the token's owner is, and the team's policy", of(event.Hello{}), "ship")
	d.operation("post", "events", "Store a batch of events", of(event.Ack{}), "ship")["requestBody"] = object{"content": of(event.Batch{})}
	d.schemas["event.Batch"].(object)["properties"].(object)["events"] = d.schema(reflect.TypeFor[[]event.Event]())
	d.operation("post", "join", "Ask for a code that a person confirms in a browser", of(event.JoinOffer{}))["requestBody"] = object{"content": of(event.JoinRequest{})}
	d.operation("post", "join/token", "Ask what became of a code", of(event.JoinAnswer{}))["requestBody"] = object{"content": of(event.JoinClaim{})}
	return object{
		"openapi": "3.1.0",
		"info":    object{"title": "stopgate", "version": "1", "description": "With no range, a table covers all time. A Link header leads to the next page."},
		"paths":   d.paths,
		"components": object{
			"schemas":    d.schemas,
			"parameters": sharedParameters(),
			"responses":  object{"problem": object{"description": "What went wrong", "content": of(event.Problem{})}},
			"securitySchemes": object{
				"read":    object{"type": "http", "scheme": "bearer", "description": "A token with the read scope"},
				"ship":    object{"type": "http", "scheme": "bearer", "description": "A token with the ship scope"},
				"session": object{"type": "apiKey", "in": "cookie", "name": "stopgate_session"},
			},
		},
	}
}

func TestTheOpenAPIFileIsCurrent(t *testing.T) {
	want, err := json.MarshalIndent(describe(), "", " ")
	if err != nil {
		t.Fatal(err)
	}
	if want = append(want, '\n'); *update {
		if err := os.WriteFile("openapi.json", want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile("openapi.json"); err != nil || string(got) != string(want) {
		t.Errorf("openapi.json is out of date (%v): run go test ./server/api -run IsCurrent -update", err)
	}
}

func TestTheOpenAPIFileHasExactlyTheRoutes(t *testing.T) {
	a := apptest.Start(t)
	var file struct{ Paths map[string]object }
	a.Token("dev@example.com", auth.Read).Get(api.Prefix + "openapi.json").Want(200).Into(&file)
	described := map[string]bool{}
	for path, methods := range file.Paths {
		for method := range methods {
			described[strings.ToUpper(method)+" "+path] = true
		}
	}
	err := chi.Walk(a.Routes, func(method, path string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if route := method + " " + path; described[route] {
			delete(described, route)
		} else if strings.HasPrefix(path, "/api/") {
			t.Errorf("%s is not in openapi.json: add it to describe", route)
		}
		return nil
	})
	if err != nil || len(described) > 0 {
		t.Errorf("described and not served: %v (%v)", slices.Sorted(maps.Keys(described)), err)
	}
}
