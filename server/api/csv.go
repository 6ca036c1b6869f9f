package api

import (
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"stopgate/server/report"
)

// byteOrderMark makes Excel read the file as UTF-8.
const byteOrderMark = "\ufeff"

// column is a field of a row's type, at any depth.
type column struct {
	name  string
	index []int
}

// jsonFields returns the fields that encoding/json writes of a struct, each under the name that it has there.
func jsonFields(t reflect.Type) (fields []reflect.StructField) {
	for _, field := range reflect.VisibleFields(t) {
		if field.Name, _, _ = strings.Cut(field.Tag.Get("json"), ","); field.Name != "" {
			fields = append(fields, field)
		}
	}
	return fields
}

// columnsOf flattens a row as JSON has it: {"tokens":{"input":1}} has a column tokens_input.
func columnsOf(t reflect.Type, parent column) (columns []column) {
	for _, field := range jsonFields(t) {
		c, inner := column{parent.name + field.Name, slices.Concat(parent.index, field.Index)}, field.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		if inner.Kind() == reflect.Struct && inner != reflect.TypeFor[time.Time]() {
			columns = append(columns, columnsOf(inner, column{c.name + "_", c.index})...)
		} else {
			columns = append(columns, c)
		}
	}
	return columns
}

// writeCSV has nobody to tell of an error, which means that the client has gone.
func writeCSV(w http.ResponseWriter, table report.Table, page report.Page[any]) {
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="stopgate-`+table.Name+`.csv"`)
	_, _ = io.WriteString(w, byteOrderMark)
	out, columns := csv.NewWriter(w), columnsOf(table.Row, column{})
	defer out.Flush()
	record := make([]string, len(columns))
	for i, c := range columns {
		record[i] = c.name
	}
	_ = out.Write(record)
	for _, row := range page.Rows {
		for i, c := range columns {
			field, _ := reflect.ValueOf(row).FieldByIndexErr(c.index) // Below a nil pointer there is no value.
			record[i] = cell(field)
		}
		_ = out.Write(record)
	}
}

func cell(value reflect.Value) string {
	switch value = reflect.Indirect(value); value.Kind() {
	case reflect.Invalid:
		return ""
	case reflect.String:
		return inert(value.String())
	case reflect.Float64:
		return strconv.FormatFloat(value.Float(), 'f', -1, 64)
	case reflect.Slice:
		words := make([]string, value.Len())
		for i := range words {
			words[i] = value.Index(i).String()
		}
		return inert(strings.Join(words, " "))
	}
	if t, isTime := value.Interface().(time.Time); isTime {
		return t.Format(time.RFC3339Nano)
	}
	return fmt.Sprint(value.Interface())
}

// inert keeps a spreadsheet from running text as a formula, with an apostrophe wherever a cell could start with one:
// at the start, and after what some locales and readers take for the end of a cell.
func inert(text string) string {
	var safe strings.Builder
	atStart := true
	for _, r := range text {
		if atStart && strings.ContainsRune("=+-@＝＋－＠", r) {
			safe.WriteByte('\'')
		}
		safe.WriteRune(r)
		atStart = strings.ContainsRune(";,\t\r\n", r) || atStart && (r == '"' || unicode.IsSpace(r) || !unicode.IsGraphic(r))
	}
	return safe.String()
}
