# Scores the incidents of a scan of the City against its truth file.  rewrite.h says how an address shows its site.
def from_hex: reduce (explode[] | if . >= 97 then . - 87 else . - 48 end) as $digit (0; . * 16 + $digit);

def site:
    if contains(".") then $truth[0].networks[sub("\\.[0-9]+$"; "")]
    elif test("^02(:..){5}$") then .[3:5] + .[6:8] | from_hex
    elif test("^(ff|:)") then null
    else split(":")[1] | from_hex end;

def reveals($attack):
    .kind == $attack.kind and
    if $attack.attacker then any(.attackers[]; . == $attack.attacker) else any(.victims[]; . == $attack.victim) end;

$truth[0] as {$planted, $sites}
| map(.fogbell | .sites = ([.attackers[], .victims[] | site | values] | unique)) as $incidents
| ($planted | map(select(. as $attack | $incidents | any(reveals($attack)) | not))) as $missed
| ($planted | map(.site)) as $attacked
| ($incidents | map(select(.sites == [] or .sites - $attacked != []))) as $false
| ($false | map(.sites[]) | unique - $attacked) as $alarmed
| (($sites | length) - ($attacked | length)) as $benign
| "Planted attacks found: \(($planted | length) - ($missed | length)) of \($planted | length)",
  ($missed[] | "  missed: \(.capture)"),
  "Benign sites with a false incident: \($alarmed | length) of \($benign) (\($false | length) incidents)",
  ($alarmed | map($sites[.]) | group_by(.)[] | "  \(length) of \(.[0])"),
  if $missed != [] or ($alarmed | length) > 0.02 * $benign
  then error("every planted attack should be found, and at most 2% of the sites should have a false incident")
  else empty end
