package estate

import (
	"slices"
	"strings"
)

// Use is what an activity means for an item. Roll-ups store these numbers, so they never change.
type Use uint8

// The kinds of use, then what producers do. Administration and anything unknown is NoUse.
const (
	NoUse Use = iota
	UseView
	UseExcel
	UseXMLA
	UseEmbedding
	UseSubscription
	// UseQuery is any other reading: exploring a model, opening a tile, querying a warehouse.
	UseQuery
	UseExport
	UseShare
	UseEdit
	UsePublish
	UseRefresh
)

// Reads reports whether the person behind such an event is a reader.
func (u Use) Reads() bool { return u >= UseView && u <= UseQuery }

// Consumes reports whether such an event shows that the item is in use.
func (u Use) Consumes() bool { return u >= UseView && u <= UseExport }

// UseOf classifies an activity by its name, in any case.
func UseOf(activity string) Use {
	if activity == "ViewReport" { // most of any log
		return UseView
	}
	name := strings.ToLower(activity)
	switch name {
	case "viewreport", "viewdashboard", "viewdataflow", "viewdatamart", "viewwarehouse":
		return UseView
	case "analyzedbyexternalapplication":
		return UseExcel
	case "connectfromexternalapplication":
		return UseXMLA
	case "runemailsubscription":
		return UseSubscription
	case "viewtile", "exploredataset", "readartifact", "executequeries", "createsqlqueryfromwarehouse",
		"createvisualqueryfromwarehouse", "connectwarehouseandsqlanalyticsendpointlakehousefromexternalapp":
		return UseQuery
	case "exportreport", "exportartifact", "exportartifactdownload", "exporttile", "downloadreport", "printreport", "printdashboard":
		return UseExport
	case "publishtowebreport":
		return UseShare
	case "import", "importartifactend", "createreport", "createdashboard", "createdataset", "createdataflow", "createartifact",
		"createdatasetfromexternalapplication":
		return UsePublish
	case "rebindreport", "updatedataflow", "updatedatamart", "updateartifact", "updatedataset", "updatedatasetparameters", "updatereportcontent":
		return UseEdit
	case "requestdataflowrefresh":
		return UseRefresh
	}
	return useByVerb(name)
}

func useByVerb(name string) Use {
	switch {
	case strings.HasPrefix(name, "analyzeinexcel"):
		return UseExcel
	case strings.HasPrefix(name, "generate") && strings.Contains(name, "embedtoken"):
		return UseEmbedding
	case strings.HasPrefix(name, "share"):
		return UseShare
	case strings.HasPrefix(name, "edit"):
		return UseEdit
	case strings.HasPrefix(name, "refresh"):
		return UseRefresh
	}
	return NoUse
}

// Accountable reports whether an activity creates, changes, shares or exports something,
// so that whoever did it stays named. An activity that is not recognised does not.
func Accountable(activity string) bool {
	if use := UseOf(activity); use != NoUse {
		return !use.Reads()
	}
	name := strings.ToLower(activity)
	verbs := []string{"create", "update", "delete", "add", "remove", "set", "publish", "unpublish", "import", "export", "download",
		"takeover", "tookover", "bind", "rename", "copy", "clone", "migrate", "deploy", "restore", "change",
		"sensitivitylabel", "artifactsoftdeleted"}
	return slices.ContainsFunc(verbs, func(verb string) bool { return strings.HasPrefix(name, verb) })
}
