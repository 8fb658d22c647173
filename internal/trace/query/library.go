package query

import "strings"

// function is the symbolic form of a library function.
type function func(*evaluator, arguments) value

// libraryFunction returns nil for a function that needs no rule of its own.
func libraryFunction(name string) function {
	namespace, member, _ := strings.Cut(name, ".")
	switch namespace {
	case "Table":
		return tableFunction(member)
	case "List":
		return listFunction(member)
	case "Record":
		return recordFunction(member)
	case "Text":
		return textFunction(member)
	}
	switch name {
	case "#table":
		return (*evaluator).tableLiteral
	case "Csv.Document", "Json.Document", "Xml.Document", "Xml.Tables", "Parquet.Document", "Web.Page", "Html.Table", "DeltaLake.Table":
		return (*evaluator).decode
	case "Excel.Workbook", "Access.Database", "Pdf.Tables":
		return (*evaluator).decodeWorkbook
	case "Value.NativeQuery":
		return (*evaluator).nativeQuery
	case "Value.ReplaceType", "Value.ReplaceMetadata", "Value.RemoveMetadata", "Value.Optimize", "Binary.Buffer":
		return (*evaluator).identity
	case "Value.Type", "Value.Metadata":
		return (*evaluator).measure
	case "Function.Invoke":
		return (*evaluator).invokeWithList
	case "Function.InvokeAfter":
		return func(e *evaluator, a arguments) value { return e.call(a.at(0), nil) }
	case "Number.ToText":
		return (*evaluator).numberToText
	case "Uri.EscapeDataString":
		return (*evaluator).toText
	case "Uri.Combine":
		return textRule(2, func(s []string) string { return strings.TrimRight(s[0], "/") + "/" + strings.TrimLeft(s[1], "/") })
	}
	return nil
}

func tableFunction(name string) function {
	switch name {
	case "Buffer", "StopFolding", "ReplaceKeys", "ReplaceRelationshipIdentity", "ConformToPageReader", "SingleRow":
		return (*evaluator).identity
	case "SelectColumns":
		return (*evaluator).selectColumns
	case "RemoveColumns":
		return (*evaluator).removeColumns
	case "RenameColumns":
		return (*evaluator).renameColumns
	case "TransformColumnNames":
		return (*evaluator).transformColumnNames
	case "PrefixColumns":
		return (*evaluator).prefixColumns
	case "ReorderColumns", "AddKey", "ExpandListColumn":
		return (*evaluator).nameColumns
	case "TransformColumnTypes", "ReplaceErrorValues":
		return (*evaluator).retypeColumns
	case "TransformColumns":
		return (*evaluator).transformColumns
	case "ReplaceValue":
		return (*evaluator).replaceValue
	case "FillDown", "FillUp":
		return (*evaluator).fillColumns
	case "AddColumn":
		return (*evaluator).addColumn
	case "AddIndexColumn":
		return (*evaluator).addIndexColumn
	case "AddRankColumn":
		return (*evaluator).addRankColumn
	case "DuplicateColumn":
		return (*evaluator).duplicateColumn
	case "SplitColumn":
		return (*evaluator).splitColumn
	case "CombineColumns":
		return (*evaluator).mergeColumns
	case "ExpandTableColumn", "ExpandRecordColumn":
		return (*evaluator).expand
	case "AggregateTableColumn":
		return (*evaluator).aggregate
	case "PromoteHeaders":
		return (*evaluator).promoteHeaders
	}
	return rowFunction(name)
}

func rowFunction(name string) function {
	switch name {
	case "SelectRows", "FirstN", "LastN", "Skip", "RemoveFirstN", "RemoveLastN", "Range", "RemoveRows",
		"AlternateRows", "Repeat", "ReverseRows", "First", "Last":
		return (*evaluator).selectRows
	case "Sort", "Distinct", "Max", "Min", "RemoveRowsWithErrors", "SelectRowsWithErrors":
		return (*evaluator).compareRows
	case "MaxN", "MinN":
		return (*evaluator).topRows
	case "Combine":
		return (*evaluator).combine
	case "InsertRows":
		return func(e *evaluator, a arguments) value { return e.appendTables([]value{a.at(0), a.at(2)}) }
	case "Join", "FuzzyJoin":
		return (*evaluator).join
	case "NestedJoin", "FuzzyNestedJoin", "AddJoinColumn":
		return (*evaluator).nestedJoin
	case "Group", "FuzzyGroup":
		return (*evaluator).group
	case "Unpivot":
		return (*evaluator).unpivot
	case "UnpivotOtherColumns":
		return (*evaluator).unpivotOthers
	case "Pivot":
		return (*evaluator).pivot
	}
	return conversionFunction(name)
}

func conversionFunction(name string) function {
	switch name {
	case "FromRows":
		return (*evaluator).fromRows
	case "FromColumns":
		return (*evaluator).fromColumns
	case "FromList":
		return (*evaluator).fromList
	case "FromValue":
		return (*evaluator).fromValue
	case "FromRecords":
		return func(e *evaluator, a arguments) value { return e.table(a.at(0)) }
	case "Column":
		return fieldByName(false)
	case "ColumnNames", "ColumnsOfType":
		return (*evaluator).columnNames
	case "HasColumns":
		return (*evaluator).hasColumns
	case "RowCount", "ApproximateRowCount", "IsEmpty":
		return (*evaluator).measure
	case "ToRecords":
		return func(e *evaluator, a arguments) value { return e.rowsOf(a.at(0)) }
	case "TransformRows":
		return func(e *evaluator, a arguments) value { return e.transformList(arguments{e.rowsOf(a.at(0)), a.at(1)}) }
	case "ToRows", "ToColumns", "ToList", "FirstValue", "ColumnCount", "Schema", "Profile":
		return (*evaluator).allValues
	}
	return nil
}

func recordFunction(name string) function {
	switch name {
	case "Field":
		return fieldByName(false)
	case "FieldOrDefault":
		return fieldByName(true)
	case "AddField":
		return (*evaluator).addField
	case "FieldNames":
		return (*evaluator).columnNames
	case "HasFields":
		return (*evaluator).hasColumns
	case "SelectFields":
		return (*evaluator).selectColumns
	case "RemoveFields":
		return (*evaluator).removeColumns
	case "RenameFields":
		return (*evaluator).renameColumns
	case "TransformFields":
		return (*evaluator).transformColumns
	case "FieldValues", "ToList":
		return (*evaluator).allValues
	case "ToTable":
		return (*evaluator).recordToTable
	}
	return nil
}

func (e *evaluator) identity(a arguments) value { return a.at(0) }

// measure is a function of a table that reads none of its columns.
func (e *evaluator) measure(a arguments) value { return e.needing(a.at(0)) }

func (e *evaluator) invokeWithList(a arguments) value {
	if items, ok := knownItems(a.at(1)); ok {
		if !e.enter() {
			return e.exhausted()
		}
		defer e.leave()
		return e.call(a.at(0), items)
	}
	return e.transform(a.at(0), e.derive(a.at(1)))
}

// inLibrary reports whether a name belongs to the part of the library that reads nothing from outside.
func inLibrary(name string) bool {
	namespace, member, dotted := strings.Cut(name, ".")
	if !dotted {
		return strings.HasPrefix(name, "#") && name != "#shared" && name != "#sections"
	}
	switch namespace {
	case "Binary", "BinaryFormat", "Byte", "Character", "Combiner", "Comparer", "Csv", "Culture", "Currency", "Date",
		"DateTime", "DateTimeZone", "Decimal", "Diagnostics", "Double", "Duration", "Error", "Function", "Geography",
		"GeographyPoint", "Geometry", "GeometryPoint", "Guid", "Int8", "Int16", "Int32", "Int64", "Json", "Lines", "List",
		"Logical", "Number", "Percentage", "Record", "Replacer", "Single", "Splitter", "Table", "Text", "Time", "Type",
		"Uri", "Value":
		return true
	case "BinaryEncoding", "BinaryOccurrence", "BufferMode", "ByteOrder", "Compression", "CsvStyle", "Day", "ExtraValues",
		"GroupKind", "JoinAlgorithm", "JoinKind", "JoinSide", "LimitClauseKind", "MissingField", "ODataOmitValues",
		"Occurrence", "Order", "PercentileMode", "Precision", "QuoteStyle", "RankKind", "RelativePosition", "RoundingMode",
		"SapBusinessWarehouseExecutionMode", "SapHanaDistribution", "SapHanaRangeOperator", "SparkProtocol", "TextEncoding",
		"TimeZone", "TraceLevel", "WebMethod":
		return true
	}
	return member == "Type" || namespace == "Expression" && member != "Evaluate"
}

func yieldsNumberOrDate(name string) bool {
	switch namespace, _, _ := strings.Cut(name, "."); namespace {
	case "Date", "DateTime", "DateTimeZone", "Duration", "Int32", "Int64", "Number", "Time", "#date", "#datetime":
		return true
	}
	return false
}
