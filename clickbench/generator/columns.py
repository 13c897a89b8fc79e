"""The 105 columns of `hits`: their types, and the values of those that are simply drawn from a list."""

import pyarrow as pa

# Name, type and, unless `build_group` computes the column, the entity that decides it and its
# `value:weight` choices; `*n` stands for n further values. Columns with one `.tag` move together.
COLUMNS = """
WatchID i64; JavaEnable i16 user 1:68 0:32; Title str; GoodEvent i16 site 1:1
EventTime time; EventDate date; CounterID i32; ClientIP i32
RegionID i32 ip 229:183 2:67 208:43 169:33 32:18 34:18 184:18 42:15 107:15 51:14 *9030:576
UserID i64; CounterClass i16 site 0:8 1:2; OS i16 user 44:41 2:32 126:4 159:4 *86:19
UserAgent i16 user.browser 7:27 5:26 3:22 2:14 *76:11; URL str; Referer str; IsRefresh i16
RefererCategoryID i16 source 0:15 10282:20 14550:8 *3000:57
RefererRegionID i32 source 0:15 995:20 952:15 20:15 *600:35
URLCategoryID i16 section 0:10 15014:9 *2500:81; URLRegionID i32 section 0:10 22:30 216:30 *500:30
ResolutionWidth i16 user.screen 1638:27 1368:20 1996:12 1750:10 1917:8 1087:9 582:3 0:1 *2150:10
ResolutionHeight i16 user.screen 1658:27 554:20 1781:12 938:10 1126:8 938:9 296:3 0:1 *1900:10
ResolutionDepth i16 user 37:62 23:30 22:7 *6:1; FlashMajor i16 user.flash 15:83 0:11 14:4 *10:2
FlashMinor i16 user.flash 7:55 13:14 1:7 2:7 0:11 *10:6
FlashMinor2 str user.flash 700:38 700.224:17 800:9 800.94:9 700.169:10 :11 *280:6
NetMajor i16 user.net 0:91 2:8 *3:1; NetMinor i16 user.net 0:91 7:8 *3:1
UserAgentMajor i16 user.browser 22:27 15:16 17:10 12:12 13:10 31:8 *50:17
UserAgentMinor str user D\ufffd:80 4\ufffd:5 nA:5 qQ:3 sO:2 p\r:1 *90:4
CookieEnable i16 user 1:998 0:2; JavascriptEnable i16 user 1:997 0:3
IsMobile i16 user.phone 0:925 1:75; MobilePhone i16 user.phone 0:930 *70:12 5:3 6:4 7:2 1:49
MobilePhoneModel str user.phone :94437 iPhone:210 A500:74 N8-00:26 *161:220 iPad:5033
Params str event :9999 *300:1; IPNetworkID i32; TraficSourceID i16; SearchEngineID i16
SearchPhrase str
AdvEngineID i16 event 0:99367 2:405 27:113 13:46 45:39 44:10 3:7 62:5 52:4 *10:2
IsArtifical i16 hit 0:90 1:9 *3:1; WindowClientWidth i16; WindowClientHeight i16
ClientTimeZone i16 ip 135:62 433:12 243:10 -1:2 *60:14; ClientEventTime time
SilverlightVersion1 i16 user.silver 0:57 4:33 7:6 *6:4
SilverlightVersion2 i16 user.silver 0:57 1:39 *3:4
SilverlightVersion3 i32 user.silver 0:57 31337:17 16561:8 9577:6 *90:12
SilverlightVersion4 i16 user 0:9999 *5:1
PageCharset str site windows:55 windows-1251;charset:43 *20:2; CodeVersion i32 site 1601:7 1:2 *90:1
IsLink i16; IsDownload i16 event 0:999 1:1; IsNotBounce i16 hit 0:97 1:3; FUniqID i64
OriginalURL str; HID i32; IsOldCounter i16 site 0:999 1:1; IsEvent i16 hit 0:999 1:1
IsParameter i16 hit 0:999 1:1; DontCountHits i16; WithHash i16 section 0:98 1:2
HitColor str visit 5:90 6:6 g:3 D:1; LocalEventTime time
Age i16 user.person 0:33 31:27 50:14 55:10 22:9 28:7; Sex i16 user.person 0:33 1:34 2:33
Income i16 user.person 0:33 2:38 3:24 1:5; Interests i16 user.person 0:45 *9000:55
Robotness i16 user 0:60 *240:40; RemoteIP i32; WindowName i32 visit -1:72 *65000:28
OpenerName i32 visit -1:98 *9000:2; HistoryLength i16 event -1:75 1:10 *200:15
BrowserLanguage str user S0:86 E3:10 \ufffd:2 *100:2
BrowserCountry str user \ufffd\f:55 h1:36 _i:7 *180:2; SocialNetwork str hit :99999 *5:1
SocialAction str hit :99999 *4:1; HTTPError i16 hit 0:1; SendTiming i32 timing 0:88 *5000:12
DNSTiming i32 timing 0:90 1:2 *900:8; ConnectTiming i32 timing 0:72 1:2 *1500:26
ResponseStartTiming i32 timing 0:12 *30000:88; ResponseEndTiming i32 timing 0:20 1:6 *9000:74
FetchTiming i32 timing 0:50 1:9 3:4 *9000:37; SocialSourceNetworkID i16 event 0:997 *12:3
SocialSourcePage str event :997 *30000:3; ParamPrice i64 hit 0:99999 *900:1
ParamOrderID str hit :99999 *900:1; ParamCurrency str site NH\x1c:1; ParamCurrencyID i16 site 0:1
OpenstatServiceName str event.ad :996 *60:4; OpenstatCampaignID str event.ad :996 *2000:4
OpenstatAdID str event.ad :996 *20000:4; OpenstatSourceID str event.ad :996 *3000:4
UTMSource str event.utm :993 *900:7; UTMMedium str event.utm :995 *200:5
UTMCampaign str event.utm :993 *9000:7; UTMContent str event.utm :998 *9000:2
UTMTerm str event.utm :997 *30000:3; FromTag str event :993 *2000:7; HasGCLID i16 event 0:996 1:4
RefererHash i64; URLHash i64; CLID i32 event 0:9995 *200:5
"""
SPECS = [c.split(" ") for line in COLUMNS.strip().split("\n") for c in line.split("; ")]
PLAIN_TYPES = {"i16": pa.int16(), "i32": pa.int32(), "i64": pa.int64(), "str": pa.string()}
REAL_TYPES = PLAIN_TYPES | {"time": pa.timestamp("s"), "date": pa.date32()}
OFFICIAL_TYPES = PLAIN_TYPES | {"time": pa.int64(), "date": pa.uint16()}  # As in ClickBench's hits.parquet.


def schema(types: dict[str, pa.DataType]) -> pa.Schema:
    return pa.schema([pa.field(name, types[kind], nullable=False) for name, kind, *_ in SPECS])


def with_real_types(table: pa.Table) -> pa.Table:
    return table.cast(schema(OFFICIAL_TYPES | {"date": pa.int32()})).cast(schema(REAL_TYPES))
