package query

import (
	"slices"
	"strings"

	"github.com/headwater-bi/headwater/internal/lang/sql"
)

// connector says how a family of functions names a source.
type connector struct {
	name      string
	functions []string
	// args are what the arguments give, in order. An options record is read wherever it stands.
	args []part
	// levels are what a name gives at each step of navigation, if its Kind does not say.
	levels []part
	// folder is a name that navigation passes without it being a level.
	folder  string
	style   style
	dialect sql.Dialect
}

// part is what an argument or a level of navigation gives.
type part uint8

const (
	noPart part = iota
	serverPart
	databasePart
	schemaPart
	tablePart
	locationPart
	workspacePart
	itemPart
	servicePart   // a server followed by an Oracle service
	settingsPart  // a connection string
	statementPart // a native query
)

type style uint8

const (
	relational    style = iota
	queryFunction       // relational, but returns a function that takes SQL
	kusto               // relational, but its native queries are KQL
	cube                // its native queries are MDX or DAX
	files               // names extend the location, and a listing is a table
	feed                // the address alone may be a table, whose fields can nest
	uncharted           // a feed whose levels are not known
)

var (
	byServer   = []part{serverPart}
	byDatabase = []part{serverPart, databasePart}
	byLocation = []part{locationPart}

	threeLevels = []part{databasePart, schemaPart, tablePart}
	twoLevels   = []part{schemaPart, tablePart}
	oneLevel    = []part{tablePart}
)

var connectors = []connector{
	// Azure SQL, Synapse and Fabric's SQL endpoints all use these two.
	{name: "sqlserver", functions: []string{"Sql.Database"}, args: byDatabase, levels: twoLevels, dialect: sql.TSQL},
	{name: "sqlserver", functions: []string{"Sql.Databases"}, args: byServer, levels: threeLevels, dialect: sql.TSQL},
	{name: "synapse", functions: []string{"Synapse.Contents"}, levels: []part{serverPart, databasePart, schemaPart, tablePart}, dialect: sql.TSQL},
	{name: "warehouse", functions: []string{"Fabric.Warehouse"}, levels: twoLevels, dialect: sql.TSQL},
	{name: "fabricsql", functions: []string{"FabricSql.Contents"}, levels: twoLevels, dialect: sql.TSQL},
	{name: "lakehouse", functions: []string{"Lakehouse.Contents"}, levels: oneLevel, dialect: sql.TSQL},
	{name: "datamart", functions: []string{"PowerBI.Datamarts"}, args: byServer, levels: threeLevels, dialect: sql.TSQL},
	{name: "dataflow", functions: []string{"PowerPlatform.Dataflows", "PowerBI.Dataflows"}},
	{name: "dataverse", functions: []string{"CommonDataService.Database", "Cds.Entities", "Cds.Contents"}, args: byServer, levels: oneLevel, dialect: sql.TSQL},

	{name: "snowflake", functions: []string{"Snowflake.Databases"}, args: byServer, levels: threeLevels, dialect: sql.Snowflake},
	{name: "databricks", functions: []string{"Databricks.Catalogs", "DatabricksMultiCloud.Catalogs"}, args: byServer, levels: threeLevels, dialect: sql.Spark},
	{name: "databricks", functions: []string{"Databricks.Contents", "DatabricksMultiCloud.Contents"}, args: byServer, levels: twoLevels, dialect: sql.Spark},
	{name: "databricks", functions: []string{"Databricks.Query", "DatabricksMultiCloud.Query"}, args: byServer, style: queryFunction, dialect: sql.Spark},
	{name: "spark", functions: []string{"Spark.Tables", "ApacheSpark.Tables", "AzureSpark.Tables"}, args: byServer, levels: twoLevels, dialect: sql.Spark},
	{name: "bigquery", functions: []string{"GoogleBigQuery.Database", "GoogleBigQueryAad.Database"}, levels: threeLevels, dialect: sql.BigQuery},
	{name: "redshift", functions: []string{"AmazonRedshift.Database"}, args: byDatabase, levels: twoLevels, dialect: sql.PostgreSQL},
	{name: "athena", functions: []string{"AmazonAthena.Databases"}, args: []part{settingsPart}, levels: threeLevels},
	{name: "postgresql", functions: []string{"PostgreSQL.Database"}, args: byDatabase, levels: twoLevels, dialect: sql.PostgreSQL},
	{name: "mysql", functions: []string{"MySQL.Database"}, args: byDatabase, levels: twoLevels, dialect: sql.MySQL},
	{name: "mariadb", functions: []string{"MariaDB.Contents"}, args: byDatabase, levels: twoLevels, dialect: sql.MySQL},
	{name: "oracle", functions: []string{"Oracle.Database"}, args: []part{servicePart}, levels: twoLevels, dialect: sql.Oracle},
	{name: "teradata", functions: []string{"Teradata.Database"}, args: byServer, levels: twoLevels, dialect: sql.Teradata},
	{name: "saphana", functions: []string{"SapHana.Database"}, args: byServer, levels: twoLevels, folder: "Contents"},
	{name: "db2", functions: []string{"DB2.Database"}, args: byDatabase, levels: twoLevels},
	{name: "sybase", functions: []string{"Sybase.Database"}, args: byDatabase, levels: twoLevels, dialect: sql.TSQL},
	{name: "informix", functions: []string{"Informix.Database"}, args: byDatabase, levels: twoLevels},
	{name: "netezza", functions: []string{"Netezza.Database"}, args: byDatabase, levels: threeLevels},
	{name: "vertica", functions: []string{"Vertica.Database"}, args: byDatabase, levels: threeLevels},
	{name: "impala", functions: []string{"Impala.Database"}, args: byServer, levels: threeLevels, dialect: sql.Spark},
	{name: "kusto", functions: []string{"AzureDataExplorer.Contents", "Kusto.Contents", "AzureDataExplorer.Databases", "Kusto.Databases"},
		args: []part{serverPart, databasePart, statementPart}, levels: []part{databasePart, tablePart}, style: kusto},

	{name: "odbc", functions: []string{"Odbc.DataSource", "Odbc.Query"}, args: []part{settingsPart, statementPart}, levels: threeLevels},
	{name: "oledb", functions: []string{"OleDb.DataSource", "OleDb.Query"}, args: []part{settingsPart, statementPart}, levels: threeLevels},
	{name: "adonet", functions: []string{"AdoDotNet.DataSource", "AdoDotNet.Query"}, args: []part{noPart, settingsPart, statementPart}, levels: threeLevels},

	{name: "analysisservices", functions: []string{"AnalysisServices.Database"}, args: byDatabase, style: cube},
	{name: "analysisservices", functions: []string{"AnalysisServices.Databases"}, args: byServer, levels: []part{databasePart}, style: cube},
	{name: "sapbw", functions: []string{"SapBusinessWarehouse.Cubes"}, args: byServer, levels: twoLevels, style: cube},

	{name: "odata", functions: []string{"OData.Feed"}, args: byLocation, levels: oneLevel, style: feed},
	{name: "sharepoint", functions: []string{"SharePoint.Tables"}, args: byLocation, levels: oneLevel, style: feed},
	{name: "salesforce", functions: []string{"Salesforce.Data", "Salesforce.Reports"}, args: byLocation, levels: oneLevel, style: feed},
	{name: "azuretables", functions: []string{"AzureStorage.Tables"}, args: byLocation, levels: oneLevel, style: feed},
	{name: "googlesheets", functions: []string{"GoogleSheets.Contents"}, args: byLocation, levels: oneLevel, style: feed},
	{name: "businesscentral", functions: []string{"Dynamics365BusinessCentral.ApiContentsWithOptions", "Dynamics365BusinessCentral.ApiContents"}, style: uncharted},
	{name: "file", functions: []string{"Excel.CurrentWorkbook"}, levels: oneLevel, style: feed},

	{name: "sharepoint", functions: []string{"SharePoint.Files", "SharePoint.Contents"}, args: byLocation, style: files},
	{name: "adls", functions: []string{"AzureStorage.DataLake", "AzureStorage.DataLakeContents", "DataLake.Contents", "DataLake.Files"}, args: byLocation, style: files},
	{name: "blob", functions: []string{"AzureStorage.Blobs", "AzureStorage.BlobContents"}, args: byLocation, style: files},
	{name: "hdfs", functions: []string{"Hdfs.Files", "Hdfs.Contents"}, args: byLocation, style: files},
	{name: "file", functions: []string{"File.Contents", "Folder.Files", "Folder.Contents"}, args: byLocation, style: files},
	{name: "web", functions: []string{"Web.Contents", "Web.BrowserContents", "Web.Headers"}, args: byLocation, style: files},
}

func findConnector(function string) *connector {
	for i := range connectors {
		if slices.Contains(connectors[i].functions, function) {
			return &connectors[i]
		}
	}
	return nil
}

// drivers give the platform behind a word in the name of an ODBC driver or OLE DB provider.
// Those that also appear in other platforms' names come last.
var drivers = []struct {
	word, name string
	dialect    sql.Dialect
}{
	{"teradata", "teradata", sql.Teradata}, {"tdoledb", "teradata", sql.Teradata},
	{"snowflake", "snowflake", sql.Snowflake}, {"bigquery", "bigquery", sql.BigQuery},
	{"databricks", "databricks", sql.Spark}, {"spark", "spark", sql.Spark},
	{"hive", "hive", sql.Spark}, {"impala", "impala", sql.Spark}, {"athena", "athena", sql.Generic},
	{"redshift", "redshift", sql.PostgreSQL}, {"postgres", "postgresql", sql.PostgreSQL},
	{"mariadb", "mariadb", sql.MySQL}, {"mysql", "mysql", sql.MySQL},
	{"hdbodbc", "saphana", sql.Generic}, {"db2", "db2", sql.Generic},
	{"sql server", "sqlserver", sql.TSQL}, {"sqloledb", "sqlserver", sql.TSQL},
	{"sqlncli", "sqlserver", sql.TSQL}, {"msoledbsql", "sqlserver", sql.TSQL},
	{"oracle", "oracle", sql.Oracle}, {"oraoledb", "oracle", sql.Oracle},
}

// behindDriver returns the connector for a driver's platform, or c if that is not known.
func (c *connector) behindDriver(driver string) *connector {
	driver = strings.ToLower(driver)
	for _, d := range drivers {
		if strings.Contains(driver, d.word) {
			return &connector{name: d.name, levels: c.levels, dialect: d.dialect}
		}
	}
	return c
}
