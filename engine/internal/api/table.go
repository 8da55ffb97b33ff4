package api

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubestep/kubestep/engine/model"
)

// column is one column of kubectl get.
type column[T model.Object] struct {
	name string
	// wide columns show only with -o wide.
	wide bool
	cell func(object T, now model.Time) any
}

// Table lays objects of this kind out as kubectl get shows them, with simulated ages.
func (k *Of[T]) Table(objects []model.Object, now model.Time) *metav1.Table {
	columns := k.rules.columns
	if columns == nil {
		columns = []column[T]{nameColumn[T](), ageColumn[T]()}
	}
	table := &metav1.Table{TypeMeta: metav1.TypeMeta{APIVersion: "meta.k8s.io/v1", Kind: "Table"}, Rows: []metav1.TableRow{}}
	for _, c := range columns {
		definition := metav1.TableColumnDefinition{Name: c.name, Type: "string"}
		if c.name == "Name" {
			definition.Format = "name"
		}
		if c.wide {
			definition.Priority = 1
		}
		table.ColumnDefinitions = append(table.ColumnDefinitions, definition)
	}
	for _, object := range objects {
		var row metav1.TableRow
		row.Object.Object = object
		for _, c := range columns {
			row.Cells = append(row.Cells, c.cell(object.(T), now))
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}
