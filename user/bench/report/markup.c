// SPDX-License-Identifier: GPL-2.0
#include "bench/report/markup.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"

static const char style_sheet[] =
	":root{color-scheme:light dark;--page:#f6f7f9;--card:#fff;--ink:#1b2230;--soft:#5a6475;"
	"--line:#dde1e8;--fs:#1f6fd0;--raw:#087a64;--dd:#a35a00;--bad:#c43d3d;--light:38%}\n"
	"@media(prefers-color-scheme:dark){:root{--page:#12151b;--card:#1b2029;--ink:#e6e9ef;"
	"--soft:#9aa4b5;--line:#323a48;--fs:#66aaff;--raw:#3cc9a9;--dd:#f0a640;--bad:#ff8080;"
	"--light:68%}}\n"
	"*{box-sizing:border-box}\n"
	"body{margin:0 auto;padding:20px 16px 40px;max-width:1040px;background:var(--page);"
	"color:var(--ink);font:15px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}\n"
	"h1{font-size:22px;margin:0}h2{font-size:18px;margin:28px 0 0}\n"
	"h3{font-size:15px;margin:0 0 10px}p{margin:4px 0}ul{margin:8px 0;padding-left:20px}\n"
	".soft{color:var(--soft)}\n"
	".card{background:var(--card);border:1px solid var(--line);border-radius:8px;"
	"padding:14px 16px;margin-top:14px;min-width:0}\n"
	".pair{display:grid;column-gap:14px;"
	"grid-template-columns:repeat(auto-fit,minmax(min(100%,400px),1fr))}\n"
	".verdict{--tone:var(--dd);border-left:5px solid var(--tone)}\n"
	".verdict.none{--tone:var(--raw)}.verdict.inconclusive{--tone:var(--soft)}\n"
	".verdict.error{--tone:var(--bad)}\n"
	".verdict h3{color:var(--tone);margin:0}.lead{font-size:19px;font-weight:600}\n"
	".scroll{overflow-x:auto}\n"
	"table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}\n"
	"th,td{padding:4px 8px;text-align:right;white-space:nowrap;"
	"border-bottom:1px solid var(--line)}\n"
	"th{color:var(--soft);font-weight:500}tr:last-child td{border:0}.text{text-align:left}\n"
	"td.text:first-child{white-space:normal;min-width:12em}\n"
	"dl{display:grid;grid-template-columns:minmax(7em,max-content) minmax(50%,1fr);"
	"gap:2px 16px;margin:0}dt{color:var(--soft)}dd{margin:0}\n"
	".bars{display:grid;grid-template-columns:fit-content(50%) 1fr max-content;gap:5px 10px;"
	"align-items:center;font-size:14px}\n"
	".bars i{display:block;height:13px;min-width:2px;border-radius:2px}\n"
	".bars b{text-align:right;font-weight:500;font-variant-numeric:tabular-nums}\n"
	"i.raw{background:var(--raw)}i.fs{background:var(--fs)}i.dd{background:var(--dd)}\n"
	"svg{display:block}.scaling{width:100%;max-width:560px;margin:auto}\n"
	"svg text{fill:var(--soft);font-size:13px}svg .grid{stroke:var(--line)}\n"
	"svg .ideal{fill:none;stroke:var(--soft);stroke-dasharray:5 4}\n"
	"svg .ceiling{stroke:var(--soft);stroke-width:2}\n"
	"svg .effective{color:var(--fs)}svg .busy{color:var(--dd)}\n"
	"svg g text{fill:currentColor}circle{fill:currentColor}\n"
	"polyline{fill:none;stroke:currentColor;stroke-width:2.5}\n"
	".steps{fill:none;stroke:currentColor;stroke-width:1.5}summary{cursor:pointer}\n"
	".variant{color:hsl(calc(212 + var(--n)*137) 65% var(--light))}\n"
	".key{display:flex;flex-wrap:wrap;gap:2px 16px;margin-top:8px;font-size:14px}\n"
	".key i{display:inline-block;width:12px;height:12px;margin-right:6px;border-radius:2px;"
	"background:var(--fill,currentColor)}\n"
	".lines{display:grid;grid-template-columns:max-content 1fr;gap:0 12px;margin:4px 0 8px 12px}\n"
	".lines b{text-align:right;font-variant-numeric:tabular-nums}\n"
	".stacks{display:grid;grid-template-columns:max-content 1fr;gap:6px 12px;"
	"align-items:center;font-size:14px}.stacks div{display:flex;min-width:0}\n"
	".stacks div span,.flames span{background:var(--fill);color:#1b2230;overflow:hidden;"
	"white-space:nowrap;text-overflow:clip;box-shadow:inset -1px -1px var(--card)}\n"
	".stacks div span{height:26px;line-height:26px;text-indent:6px}\n"
	".flames{position:relative;margin:4px 0 12px}\n"
	".flames span{position:absolute;height:17px;font-size:11px;line-height:17px;text-indent:3px}\n"
	".decoding{--fill:#c4e8b0}"
	".work{--fill:#8fd6a8}.inflation{--fill:#f3d27a}.spin{--fill:#ff9a8a}.lock{--fill:#f7a8d3}"
	".cpu_wait{--fill:#9cc4f7}.device{--fill:#7fdad8}.journal{--fill:#c9b0f5}"
	".writeback{--fill:#f9b572}.sleep{--fill:#d3dd8a}.idle{--fill:#d5d9e0}"
	".unexplained{--fill:#a3abb8}\n"
	".interval{color:var(--soft)}.interval.better{color:var(--raw)}"
	".interval.worse{color:var(--bad)}\n";

void markup_element(FILE *out, const char *tag, const char *text)
{
	if (!text)
		return;
	fprintf(out, "<%s>", tag);
	text_print_markup(out, text);
	fprintf(out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

void markup_begin(FILE *out, const char *title)
{
	fputs("<!DOCTYPE html>\n<html lang=en>\n<head>\n<meta charset=utf-8>\n"
	      "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"
	      "<meta http-equiv=Content-Security-Policy "
	      "content=\"default-src 'none';style-src 'unsafe-inline'\">\n",
	      out);
	markup_element(out, "title", title);
	fprintf(out, "<style>\n%s</style>\n</head>\n<body>\n", style_sheet);
	markup_element(out, "h1", title);
}

void markup_end(FILE *out)
{
	fputs("</body>\n</html>\n", out);
}
