package cli

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/headwater-bi/headwater/internal/answer"
	"github.com/headwater-bi/headwater/internal/impact"
	"github.com/headwater-bi/headwater/internal/render"
)

// modelsPerBlock is how many columns fit a terminal beside the workspaces' names.
const modelsPerBlock = 10

// drawMatrix turns the cells into a grid, a block of models at a time, each with its key.
func drawMatrix(w io.Writer, a impact.Matrix, options render.Options) error {
	fmt.Fprintf(w, "%s\n\n", a.Summary.Narrate()[0])
	for cells := a.Rows; len(cells) > 0; {
		end := 0
		for end < len(cells) && cells[end].ModelRank < cells[0].ModelRank+modelsPerBlock {
			end++
		}
		if err := drawBlock(w, cells[:end], options); err != nil {
			return err
		}
		cells = cells[end:]
	}
	return render.Footer(w, a.AsOf, a.Gaps, options)
}

func drawBlock(w io.Writer, cells []impact.Cell, options render.Options) error {
	first := cells[0].ModelRank
	header := []string{"Workspace"}
	var key, rows [][]string
	rowOf := map[string][]string{}
	for _, cell := range cells {
		column := cell.ModelRank - first + 1
		if column == len(header) {
			header = append(header, "#"+strconv.Itoa(cell.ModelRank))
			key = append(key, []string{header[column], string(cmp.Or(cell.Model, answer.Text(cell.ModelID))), string(cell.ModelWorkspace)})
		}
		if rowOf[cell.WorkspaceID] == nil {
			row := make([]string, cells[len(cells)-1].ModelRank-first+2)
			row[0] = cmp.Or(string(cell.Workspace), cell.WorkspaceID)
			rowOf[cell.WorkspaceID], rows = row, append(rows, row)
		}
		rowOf[cell.WorkspaceID][column] = strconv.Itoa(cell.Reports)
	}
	if err := render.Grid(w, nil, key, options); err != nil {
		return err
	}
	fmt.Fprintln(w)
	if err := render.Grid(w, header, rows, options); err != nil {
		return err
	}
	fmt.Fprintln(w)
	return nil
}
