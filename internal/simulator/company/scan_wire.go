package company

type scanResult struct {
	Workspaces    []scanWorkspace `json:"workspaces"`
	Sources       []SourceJSON    `json:"datasourceInstances,omitempty"`
	Misconfigured []SourceJSON    `json:"misconfiguredDatasourceInstances,omitempty"`
}

// The classic lists are written even when empty; Fabric lists only when filled.
type scanWorkspace struct {
	ID             string          `json:"id"`
	Name           string          `json:"name,omitempty"`
	Description    string          `json:"description,omitempty"`
	Type           WorkspaceType   `json:"type,omitempty"`
	State          State           `json:"state"`
	RetrievalState string          `json:"dataRetrievalState,omitempty"`
	Dedicated      bool            `json:"isOnDedicatedCapacity"`
	CapacityID     string          `json:"capacityId,omitempty"`
	StorageFormat  string          `json:"defaultDatasetStorageFormat,omitempty"`
	Lakehouses     []scanFabric    `json:"Lakehouse,omitempty"`
	Notebooks      []scanFabric    `json:"Notebook,omitempty"`
	Pipelines      []scanFabric    `json:"DataPipeline,omitempty"`
	Reports        []scanReport    `json:"reports"`
	Dashboards     []scanDashboard `json:"dashboards"`
	Models         []scanModel     `json:"datasets"`
	Dataflows      []scanDataflow  `json:"dataflows"`
	Datamarts      []scanDatabase  `json:"datamarts"`
	Warehouses     []scanDatabase  `json:"warehouses,omitempty"`
	Endpoints      []scanDatabase  `json:"SQLAnalyticsEndpoint,omitempty"`
	Users          []scanUser      `json:"users,omitzero"`
}

type scanCommon struct {
	Description   string          `json:"description,omitempty"`
	Endorsement   scanEndorsement `json:"endorsementDetails,omitzero"`
	Label         scanLabel       `json:"sensitivityLabel,omitzero"`
	Usages        []scanUsage     `json:"datasourceUsages,omitempty"`
	Misconfigured []scanUsage     `json:"misconfiguredDatasourceUsages,omitempty"`
	Users         []scanUser      `json:"users,omitzero"`
}

type scanEndorsement struct {
	Level       string `json:"endorsement"`
	CertifiedBy string `json:"certifiedBy,omitempty"`
}

type scanLabel struct {
	ID string `json:"labelId"`
}

type scanUsage struct {
	ID string `json:"datasourceInstanceId"`
}

type scanAuthors struct {
	CreatedBy    string `json:"createdBy,omitempty"`
	CreatedByID  string `json:"createdById,omitempty"`
	ModifiedBy   string `json:"modifiedBy,omitempty"`
	ModifiedByID string `json:"modifiedById,omitempty"`
}

type scanUser struct {
	Workspace string `json:"groupUserAccessRight,omitempty"`
	Model     string `json:"datasetUserAccessRight,omitempty"`
	Report    string `json:"reportUserAccessRight,omitempty"`
	Dashboard string `json:"dashboardUserAccessRight,omitempty"`
	Dataflow  string `json:"dataflowUserAccessRight,omitempty"`
	Database  string `json:"datamartUserAccessRight,omitempty"`
	Fabric    string `json:"artifactUserAccessRight,omitempty"`
	PrincipalJSON
}

type scanReport struct {
	Type             string `json:"reportType"`
	ID               string `json:"id"`
	Name             string `json:"name"`
	ModelID          string `json:"datasetId,omitempty"`
	ModelWorkspaceID string `json:"datasetWorkspaceId,omitempty"`
	AppID            string `json:"appId,omitempty"`
	OriginalID       string `json:"originalReportObjectId,omitempty"`
	Created          string `json:"createdDateTime,omitempty"`
	Modified         string `json:"modifiedDateTime,omitempty"`
	scanAuthors
	scanCommon
}

type scanDashboard struct {
	ID       string     `json:"id"`
	Name     string     `json:"displayName"`
	ReadOnly bool       `json:"isReadOnly"`
	AppID    string     `json:"appId,omitempty"`
	Tiles    []scanTile `json:"tiles"`
	scanCommon
}

type scanTile struct {
	ID               string `json:"id"`
	Title            string `json:"title,omitempty"`
	ReportID         string `json:"reportId,omitempty"`
	ModelID          string `json:"datasetId,omitempty"`
	ModelWorkspaceID string `json:"datasetWorkspaceId,omitempty"`
}

type scanModel struct {
	ID             string           `json:"id"`
	Name           string           `json:"name"`
	Tables         []scanTable      `json:"tables"`
	Expressions    []scanExpression `json:"expressions,omitempty"`
	Roles          []scanRole       `json:"roles,omitempty"`
	SchemaError    string           `json:"schemaRetrievalError,omitempty"`
	ConfiguredBy   string           `json:"configuredBy,omitempty"`
	ConfiguredByID string           `json:"configuredById,omitempty"`
	NeedsIdentity  bool             `json:"isEffectiveIdentityRequired"`
	NeedsRoles     bool             `json:"isEffectiveIdentityRolesRequired"`
	Schedule       ScheduleJSON     `json:"refreshSchedule,omitzero"`
	StorageMode    string           `json:"targetStorageMode"`
	Created        string           `json:"createdDate,omitempty"`
	Provider       string           `json:"contentProviderType"`
	scanLinks
	scanCommon
}

type scanLinks struct {
	Models    []scanLink     `json:"upstreamDatasets,omitempty"`
	Dataflows []scanLink     `json:"upstreamDataflows,omitempty"`
	Datamarts []scanLink     `json:"upstreamDatamarts,omitempty"`
	Relations []scanRelation `json:"relations,omitempty"`
}

type scanLink struct {
	Model       string `json:"targetDatasetId,omitempty"`
	Dataflow    string `json:"targetDataflowId,omitempty"`
	Datamart    string `json:"targetDatamartId,omitempty"`
	WorkspaceID string `json:"groupId"`
}

type scanRelation struct {
	ID          string `json:"dependentOnArtifactId"`
	WorkspaceID string `json:"workspaceId"`
	Type        string `json:"relationType"`
	Settings    string `json:"settingsList"`
	Usage       string `json:"usage"`
}

type scanTable struct {
	Name        string           `json:"name"`
	Description string           `json:"description,omitempty"`
	Columns     []scanColumn     `json:"columns"`
	Measures    []scanMeasure    `json:"measures"`
	Hidden      bool             `json:"isHidden"`
	StorageMode string           `json:"storageMode,omitempty"`
	Source      []scanExpression `json:"source,omitempty"`
}

type scanColumn struct {
	Name       string `json:"name"`
	DataType   string `json:"dataType"`
	Expression string `json:"expression,omitempty"`
	Hidden     bool   `json:"isHidden"`
	Type       string `json:"columnType"`
}

type scanMeasure struct {
	Name        string `json:"name"`
	Expression  string `json:"expression"`
	Description string `json:"description,omitempty"`
	Hidden      bool   `json:"isHidden"`
}

type scanExpression struct {
	Name       string `json:"name,omitempty"`
	Expression string `json:"expression"`
}

type scanRole struct {
	Name       string       `json:"name"`
	Permission string       `json:"modelPermission"`
	Members    []scanMember `json:"members"`
	Filters    []scanFilter `json:"tablePermissions"`
}

type scanMember struct {
	Name     string `json:"memberName"`
	ID       string `json:"memberId"`
	Type     string `json:"memberType"`
	Provider string `json:"identityProvider"`
}

type scanFilter struct {
	Table      string `json:"name"`
	Expression string `json:"filterExpression,omitempty"`
}

type scanDataflow struct {
	ID           string       `json:"objectId"`
	Name         string       `json:"name"`
	ConfiguredBy string       `json:"configuredBy,omitempty"`
	ModifiedBy   string       `json:"modifiedBy,omitempty"`
	Modified     string       `json:"modifiedDateTime"`
	Schedule     ScheduleJSON `json:"refreshSchedule,omitzero"`
	Generation   int          `json:"generation"`
	scanLinks
	scanCommon
}

// scanDatabase is the shape that datamarts, warehouses and SQL endpoints share.
type scanDatabase struct {
	ID             string `json:"id"`
	Name           string `json:"name"`
	Type           string `json:"type,omitempty"`
	ConfiguredBy   string `json:"configuredBy,omitempty"`
	ConfiguredByID string `json:"configuredById,omitempty"`
	ModifiedBy     string `json:"modifiedBy,omitempty"`
	ModifiedByID   string `json:"modifiedById,omitempty"`
	Modified       string `json:"modifiedDateTime"`
	scanLinks
	scanCommon
}

type scanFabric struct {
	ID         string         `json:"id"`
	Name       string         `json:"name"`
	State      State          `json:"state"`
	Modified   string         `json:"lastUpdatedDate"`
	Created    string         `json:"createdDate"`
	Properties scanProperties `json:"extendedProperties,omitzero"`
	scanAuthors
	scanLinks
	scanCommon
}

type scanProperties struct {
	TablesPath string `json:"OneLakeTablesPath"`
	FilesPath  string `json:"OneLakeFilesPath"`
	Warehouse  string `json:"DwProperties"`
}
