package web

import (
	"net/url"

	"github.com/headwater-bi/headwater/internal/web/ui"
)

func changeWorkflow() workflow { return workflow{} }

// changeButtons are what can be done about an impact answer to these values.
func (v *visit) changeButtons(url.Values) []ui.Link { return nil }
