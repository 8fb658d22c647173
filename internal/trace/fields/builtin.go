package fields

import "strings"

// function is what resolving names needs to know about a built-in function.
type function struct {
	result shape
	traits traits
}

// shape says how a function's columns follow from its arguments.
type shape uint8

const (
	scalar     shape = iota
	sameColumn       // a reference to its column, in another row
	firstTable       // the columns of its first table, or else its first column
	leading          // the columns of its first argument
	joined           // the columns of all its arguments
	stacked          // the columns of all its tables, by position
	relabelled       // the columns named after its table
	extended         // its table's columns, and those that it names
	selected         // the columns that it lists or names
	grouped          // the same, for the function around it
	declared         // columns given by name alone
	subtotals        // the same, for the function around it
	dates            // one column, Date
	series           // one column, Value
	foreign          // unknown columns, none of them a copy of the model's
	unknown
)

type traits uint8

const (
	// iterates means that each table argument is a row context for the arguments after it.
	iterates traits = 1 << iota
	// takesColumn means that the first argument cannot be a measure, and takesColumnAlone the same if it is the only one.
	takesColumn
	takesColumnAlone
	takesKeywords
	takesCalendar
)

// describe looks up a name in upper case. Every built-in function is listed, because
// any other is a user's and may read anything.
func describe(name string) (function, bool) {
	if f, ok := describeTableFunction(name); ok {
		return f, true
	}
	switch name {
	case "SUMX", "AVERAGEX", "MINX", "MAXX", "COUNTX", "COUNTAX", "PRODUCTX", "MEDIANX", "GEOMEANX", "PERCENTILEX.INC", "PERCENTILEX.EXC",
		"STDEVX.P", "STDEVX.S", "VARX.P", "VARX.S", "FIRSTNONBLANKVALUE", "LASTNONBLANKVALUE", "XIRR", "XNPV":
		return function{scalar, iterates}, true
	case "RANKX", "CONCATENATEX", "RANK", "ROWNUMBER":
		return function{scalar, iterates | takesKeywords}, true
	case "SUM", "AVERAGE", "AVERAGEA", "COUNT", "COUNTA", "COUNTBLANK", "DISTINCTCOUNT", "DISTINCTCOUNTNOBLANK",
		"APPROXIMATEDISTINCTCOUNT", "PRODUCT", "MEDIAN", "GEOMEAN", "MINA", "MAXA", "PERCENTILE.INC", "PERCENTILE.EXC", "STDEV.P",
		"STDEV.S", "VAR.P", "VAR.S", "SELECTEDVALUE", "HASONEVALUE", "HASONEFILTER", "ISFILTERED", "ISCROSSFILTERED", "ISINSCOPE",
		"ISSUBTOTAL", "LOOKUPVALUE", "REMOVEFILTERS", "USERELATIONSHIP":
		return function{scalar, takesColumn}, true
	case "MIN", "MAX":
		return function{scalar, takesColumnAlone}, true
	case "DATEDIFF", "CONVERT", "CROSSFILTER", "EXTERNALMEASURE", "ORDERBY", "ISONORAFTER", "ISAFTER", "PATHITEM", "PATHITEMREVERSE",
		"RANK.EQ", "NAMEOF":
		return function{scalar, takesKeywords}, true
	case "TOTALWTD", "TOTALMTD", "TOTALQTD", "TOTALYTD", "OPENINGBALANCEWEEK", "OPENINGBALANCEMONTH", "OPENINGBALANCEQUARTER",
		"OPENINGBALANCEYEAR", "CLOSINGBALANCEWEEK", "CLOSINGBALANCEMONTH", "CLOSINGBALANCEQUARTER", "CLOSINGBALANCEYEAR":
		return function{scalar, takesCalendar}, true
	}
	return function{}, isPlainFunction(name)
}

func describeTableFunction(name string) (function, bool) {
	switch name {
	case "FILTER":
		return function{firstTable, iterates}, true
	case "TOPN", "TOPNSKIP", "TOPNPERLEVEL", "SAMPLE", "SAMPLEAXISWITHLOCALMINMAX", "SAMPLECARTESIANPOINTSBYCOVER", "INDEX", "OFFSET",
		"WINDOW":
		return function{firstTable, iterates | takesKeywords}, true
	case "CALCULATETABLE", "KEEPFILTERS", "NONVISUAL", "RELATEDTABLE", "INTERSECT", "EXCEPT":
		return function{firstTable, 0}, true
	case "VALUES", "DISTINCT", "FILTERS", "ALLEXCEPT":
		return function{firstTable, takesColumn}, true
	case "ALL", "ALLSELECTED", "ALLNOBLANKROW":
		return function{joined, takesColumn}, true
	case "CROSSJOIN", "NATURALINNERJOIN", "NATURALLEFTOUTERJOIN":
		return function{joined, 0}, true
	case "GENERATE", "GENERATEALL":
		return function{joined, iterates}, true
	case "UNION":
		return function{stacked, 0}, true
	case "TREATAS":
		return function{relabelled, 0}, true
	case "ADDCOLUMNS":
		return function{extended, iterates}, true
	case "SELECTCOLUMNS", "SUMMARIZE", "GROUPBY":
		return function{selected, iterates}, true
	case "SUMMARIZECOLUMNS", "ROW":
		return function{selected, 0}, true
	case "ROLLUP", "ROLLUPGROUP":
		return function{grouped, 0}, true
	case "ROLLUPADDISSUBTOTAL", "ROLLUPISSUBTOTAL":
		return function{subtotals, 0}, true
	case "DATATABLE":
		return function{declared, takesKeywords}, true
	case "CALENDAR", "CALENDARAUTO":
		return function{dates, 0}, true
	case "GENERATESERIES":
		return function{series, 0}, true
	case "RELATED", "EARLIER", "EARLIEST":
		return function{sameColumn, takesColumn}, true
	case "FIRSTNONBLANK", "LASTNONBLANK":
		return function{leading, takesColumn | iterates}, true
	case "DATEADD", "DATESBETWEEN", "DATESINPERIOD", "DATESWTD", "DATESMTD", "DATESQTD", "DATESYTD", "PARALLELPERIOD",
		"SAMEPERIODLASTYEAR", "FIRSTDATE", "LASTDATE", "PREVIOUSDAY", "PREVIOUSWEEK", "PREVIOUSMONTH", "PREVIOUSQUARTER", "PREVIOUSYEAR",
		"NEXTDAY", "NEXTWEEK", "NEXTMONTH", "NEXTQUARTER", "NEXTYEAR", "STARTOFWEEK", "STARTOFMONTH", "STARTOFQUARTER", "STARTOFYEAR",
		"ENDOFWEEK", "ENDOFMONTH", "ENDOFQUARTER", "ENDOFYEAR":
		return function{leading, takesColumn | takesKeywords | takesCalendar}, true
	case "DETAILROWS", "ADDMISSINGITEMS", "SUBSTITUTEWITHINDEX", "EVALUATEANDLOG", "TABLEOF", "FILTERCLUSTER", "GROUPCROSSAPPLY",
		"GROUPCROSSAPPLYTABLE", "NONFILTER":
		return function{unknown, takesKeywords}, true
	case "CURRENTGROUP", "COLUMNSTATISTICS", "LINEST":
		return function{foreign, 0}, true
	case "LINESTX":
		return function{foreign, iterates}, true
	}
	return function{foreign, 0}, strings.HasPrefix(name, "INFO.")
}

// isPlainFunction lists, by subject, the scalar functions that treat no argument specially.
func isPlainFunction(name string) bool {
	switch name {
	case "CALCULATE", "COUNTROWS", "ALLCROSSFILTERED", "IGNORE", "PARTITIONBY", "MATCHBY", "CONTAINS", "CONTAINSROW", "ISEMPTY", "TOCSV",
		"TOJSON", "SELECTEDMEASURE", "SELECTEDMEASURENAME", "SELECTEDMEASUREFORMATSTRING", "ISSELECTEDMEASURE", "KEYWORDMATCH", "HASH":
		return true
	case "IF", "IF.EAGER", "IFERROR", "SWITCH", "AND", "OR", "TRUE", "FALSE", "BLANK", "COALESCE", "ERROR", "BITAND", "BITOR", "BITXOR",
		"BITLSHIFT", "BITRSHIFT", "ISBLANK", "ISERROR", "ISEVEN", "ISODD", "ISLOGICAL", "ISNONTEXT", "ISNUMBER", "ISTEXT", "ISBOOLEAN",
		"ISCURRENCY", "ISDATETIME", "ISDECIMAL", "ISDOUBLE", "ISINT64", "ISINTEGER", "ISNUMERIC", "ISSTRING", "USERNAME",
		"USERPRINCIPALNAME", "USEROBJECTID", "USERCULTURE", "CUSTOMDATA":
		return true
	case "CONCATENATE", "COMBINEVALUES", "CONTAINSSTRING", "CONTAINSSTRINGEXACT", "EXACT", "FIND", "SEARCH", "FIXED", "FORMAT", "LEFT",
		"RIGHT", "MID", "LEN", "LOWER", "UPPER", "REPLACE", "REPT", "SUBSTITUTE", "TRIM", "UNICHAR", "UNICODE", "VALUE", "PATH",
		"PATHCONTAINS", "PATHLENGTH":
		return true
	case "DATE", "TIME", "DATEVALUE", "TIMEVALUE", "YEAR", "QUARTER", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND", "WEEKDAY", "WEEKNUM",
		"EDATE", "EOMONTH", "NETWORKDAYS", "YEARFRAC", "NOW", "TODAY", "UTCNOW", "UTCTODAY":
		return true
	case "DIVIDE", "ABS", "SIGN", "INT", "TRUNC", "ROUND", "ROUNDUP", "ROUNDDOWN", "MROUND", "CEILING", "ISO.CEILING", "FLOOR", "EVEN",
		"ODD", "CURRENCY", "MOD", "QUOTIENT", "POWER", "SQRT", "SQRTPI", "EXP", "LN", "LOG", "LOG10", "FACT", "GCD", "LCM", "PI", "RAND",
		"RANDBETWEEN", "DEGREES", "RADIANS", "SIN", "COS", "TAN", "COT", "SINH", "COSH", "TANH", "COTH", "ASIN", "ACOS", "ATAN", "ACOT",
		"ASINH", "ACOSH", "ATANH", "ACOTH":
		return true
	case "COMBIN", "COMBINA", "PERMUT", "BETA.DIST", "BETA.INV", "CHISQ.DIST", "CHISQ.DIST.RT", "CHISQ.INV", "CHISQ.INV.RT",
		"CONFIDENCE.NORM", "CONFIDENCE.T", "EXPON.DIST", "NORM.DIST", "NORM.INV", "NORM.S.DIST", "NORM.S.INV", "POISSON.DIST", "T.DIST",
		"T.DIST.2T", "T.DIST.RT", "T.INV", "T.INV.2T":
		return true
	case "ACCRINT", "ACCRINTM", "AMORDEGRC", "AMORLINC", "COUPDAYBS", "COUPDAYS", "COUPDAYSNC", "COUPNCD", "COUPNUM", "COUPPCD", "CUMIPMT",
		"CUMPRINC", "DB", "DDB", "DISC", "DOLLARDE", "DOLLARFR", "DURATION", "EFFECT", "FV", "INTRATE", "IPMT", "ISPMT", "MDURATION",
		"NOMINAL", "NPER", "ODDFPRICE", "ODDFYIELD", "ODDLPRICE", "ODDLYIELD", "PDURATION", "PMT", "PPMT", "PRICE", "PRICEDISC",
		"PRICEMAT", "PV", "RATE", "RECEIVED", "RRI", "SLN", "SYD", "TBILLEQ", "TBILLPRICE", "TBILLYIELD", "VDB", "YIELD", "YIELDDISC",
		"YIELDMAT":
		return true
	}
	return false
}

// isKeyword reports the bare words that functions take as options.
func isKeyword(word string) bool {
	switch strings.ToUpper(word) {
	case "TRUE", "FALSE", "ASC", "DESC", "SKIP", "DENSE", "ABS", "REL", "DEFAULT", "KEEP", "FIRST", "LAST", "BOTH", "NONE", "ONEWAY",
		"ONEWAY_LEFTFILTERSRIGHT", "ONEWAY_RIGHTFILTERSLEFT", "SECOND", "MINUTE", "HOUR", "DAY", "WEEK", "MONTH", "QUARTER", "YEAR",
		"BOOLEAN", "LOGICAL", "CURRENCY", "DECIMAL", "DATETIME", "DOUBLE", "INTEGER", "INT64", "STRING", "TEXT", "VARIANT", "PRECISE",
		"EXTENDING", "TRUNCATING", "ENDALIGNED", "ANCHORED", "BLANKS", "TABLE", "COLUMN", "MEASURE", "CALENDAR", "FULL", "SELF", "PARENT",
		"ESCAPED", "UNESCAPED", "MINIMALLYESCAPED":
		return true
	}
	return false
}
