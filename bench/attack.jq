# Whether an incident names the attack of a row of the manifest: its attacker, or its victim where the attackers are many.
def names_attack($attacker; $victim):
    def names($list): any(IN($list | split(",")[]));
    if $attacker == "many" then .victims | names($victim) else .attackers | names($attacker) end;
