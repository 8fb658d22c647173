package scan

import (
	"github.com/headwater-bi/headwater/internal/estate"
	"github.com/headwater-bi/headwater/internal/read/jsondoc"
)

// EachGrant visits every entry of the access lists in a workspace's evidence, with the id of what it opens.
func EachGrant(evidence jsondoc.Valid, visit func(id string, grant estate.Grant)) error {
	doc, err := jsondoc.Parse(evidence)
	if err != nil {
		return err
	}
	defer doc.Release()
	for _, node := range grantHolders(doc.Root()) {
		id := estate.NormalID(node.First("id", "objectId"))
		for _, user := range node.List("users") {
			visit(id, readGrant(user))
		}
	}
	return nil
}

// grantHolders lists a workspace and its items.
func grantHolders(workspace jsondoc.Node) []jsondoc.Node {
	nodes := []jsondoc.Node{workspace}
	for key, value := range workspace.Members() {
		if holdsItems(key, value) {
			nodes = append(nodes, value.Elements()...)
		}
	}
	return nodes
}
