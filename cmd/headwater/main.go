// Headwater tells what breaks if something in a Power BI or Fabric tenant changes, and whom to tell.
package main

import (
	"os"

	"github.com/headwater-bi/headwater/internal/cli"
)

func main() { os.Exit(cli.Main()) }
