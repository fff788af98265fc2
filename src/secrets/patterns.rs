//! What secrets look like. A pattern's first group, if it has one, is the secret itself.

/// Tokens that their shape alone gives away.
pub const SHAPES: &[(&str, &str)] = &[
    ("private key", r"(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:.*?-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----|.*)"),
    ("private key", r"(?s)PuTTY-User-Key-File-\d:.*?(?:Private-MAC: *\w+|\z)"),
    ("age key", r"AGE-SECRET-KEY-1[0-9A-Z]{50,}"),
    ("AWS key", r"\b(?:AKIA|ASIA|ABIA|ACCA)[0-9A-Z]{16}\b"),
    ("GitHub token", r"\b(?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,})"),
    ("GitLab token", r"\bgl(?:pat|rt|dt|ptt|cbt)-[\w.-]{16,}"),
    ("API key", r"\bsk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|[A-Za-z0-9]{20,})"),
    ("Stripe key", r"\b(?:[sr]k_(?:live|test)_|whsec_)[A-Za-z0-9]{12,}"),
    ("Slack token", r"\b(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,}"),
    ("webhook address", r"https://(?:hooks\.slack\.com/(?:services|workflows)|(?:\w+\.)?discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})"),
    ("Google key", r"\b(?:AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,})"),
    ("registry token", r"\b(?:npm_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}|rubygems_[0-9a-f]{40,}|dckr_pat_[\w-]{20,}|cio[A-Za-z0-9]{32}\b)"),
    ("API key", r"\b(?:hf_|gsk_|xai-|r8_|pplx-|lin_api_|ntn_|secret_|sbp_|glsa_|dapi|shp(?:at|ss|ca|pa)_|do[opr]_v1_|nfp_|key-)[A-Za-z0-9]{30,}"),
    ("API key", r"\b(?:hv[sb]\.|dp\.(?:pt|st)\.|sq0(?:atp|csp)-|sntry[su]_|PMAK-|NRAK-|ATATT3|pscale_(?:pw|tkn)_|tskey-|figd_|fo1_|sb_secret_)[\w.=-]{20,}"),
    ("SendGrid key", r"\bSG\.[\w-]{16,}\.[\w-]{16,}"),
    ("Twilio key", r"\bSK[0-9a-f]{32}\b"),
    ("Mailchimp key", r"\b[0-9a-f]{32}-us\d{1,2}\b"),
    ("Telegram token", r"\d{8,10}:AA[\w-]{30,}"),
    ("Discord token", r"\b[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}"),
    ("JSON web token", r"\beyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]{8,}"),
    ("share code", r"\bknit1-[0-9a-z]+-[\w-]{40,}"),
];

/// Places where whatever stands is a secret, unless it is a placeholder.
pub const SLOTS: &[(&str, &str)] = &[
    ("password in an address", r"\b[a-zA-Z][\w+.-]{0,30}://[^\s:/@]{0,200}:([^\s/]{1,200})@[\w\[]"),
    ("password in an address", r"\b[a-zA-Z][\w+.-]{0,30}://[^\s:/@]{1,200}:(\d*[^\s/@\d][^\s@]{1,200})@[\w\[]"),
    ("password in a connection string", r#"(?i);\s?(?:password|pwd)=([^\n;"'`]{1,100});"#),
    ("password", r#"(?i)(?:password|passwd|passphrase|_pass|_pwd)["']?\s?=\s?["']([^"'\n]{4,100})["']"#),
    ("password", r"(?i)\b(?:password|passphrase)(?: (?:for|of|to|on) [^\n.:`]{1,40}?)? is `([^`\n]* [^`\n]*)`"),
    ("password", r#"(?i)^[ \t*-]*(?:[a-z]+[ _]){0,2}(?:password|passwd|passphrase)\**: *\**["'`]?([a-z]{6,40})["'`]?\.?\r?$"#),
    ("credential", r#"(?:^|[\s`])[A-Z0-9_]*(?:TOKEN|API_?KEY|SECRET_KEY|ACCESS_KEY)=["']?([\w+/=-]{16,})"#),
    ("token in an address", r"\bhttps?://([A-Za-z0-9_]{24,200})@\w"),
    ("password in a connection string", r"\b[\w.-]{1,60}:([^\s:@]{1,200})@(?:tcp|unix)\("),
    ("password in a connection string", r#"(?i);\s?(?:password|pwd|accountkey|sharedaccesskey)=([^\s;"'`]+)"#),
    ("signature in an address", r"(?i)[?&](?:sig|signature|x-amz-signature|key|auth|code)=([\w%+/=.-]{20,})"),
    ("auth header", r#"(?i)\bauthorization["']?\s?[:=]\s?["']?(?:basic|bearer|token|apikey|digest) +([^\s"'`]{6,})"#),
    ("password in a flag", r#"(?i)(?:^|[\s`])--?(?:[a-z]+-){0,3}(?:password|passwd|passphrase|requirepass)=["']?([^\s"'`]+)"#),
    ("password in a flag", r#"\b(?:curl|wget|http)\b[^\n]{0,300}?\s(?:-u|--user)[ =]?["']?[^\s:"']{1,100}:([^\s"'`]+)"#),
    ("password in a flag", r#"\b(?:mysql\w*|mariadb)\b[^\n]{0,300}?\s-p["']?([^\s"'`]{3,})"#),
    ("password in a flag", r#"\b(?:sshpass -p ?|redis-cli\b[^\n]{0,200}?\s-a |(?:docker login|mongo\w*)\b[^\n]{0,200}?\s-p )["']?([^\s"'`]+)"#),
    ("password", r#"(?i)\b(?:identified by|with password|encrypted password) ["']([^"'\n]+)["']"#),
    ("password", r#"(?:^|[\s`])[A-Z0-9_]*(?:PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD|SECRET)=["']?([^\s"'`]{4,})"#),
];

/// Places where a secret may stand, or just as well an ordinary word.
pub const HINTS: &[(&str, &str)] = &[
    ("password", r#"(?i)(?:password|passwd|passphrase|[_.-]pass|\bpwd|\bpw|\bpass)["'*`]{0,3}\s?(?:=>|:=|[=:|])[*\s]{0,4}["'`]?([^\s"'`|]{4,})"#),
    ("password", r#"(?i)\b(?:password|passphrase|passcode)\b(?: (?:for|of|to|on) [^\n.:]{1,40}?)?(?: is| was| is now| set to|:)? +["'`*]{0,2}([^\s"'`*]{4,})"#),
    ("password", r#"(?i)\b(?:login|creds|credentials)\**: *\S+ ?/ ?["'`]?([^\s"'`]{6,})"#),
    ("password", r"(?i)(?:^#+ [^\n]{0,40}\b(?:password|secret|token|api key)s?|\b(?:password|secret|token|api key)s?\b[^\n.]{0,30}:)\**[ \r]*\n(?:[ \r]*\n|```\w*\r?\n){0,3}(?:[ *-]+(?:[\w ]{1,30}: )?)?`?([^\s`]{8,})`?\r?$"),
    ("credential", r#"(?i)\b(?:token|secret|api key|access key|secret key)\b(?: (?:for|of|to|on) [^\n.:]{1,40}? is)? +["'`]?([A-Za-z0-9+/=_]{24,})"#),
    ("password in a flag", r#"(?i)(?:^|[\s`])--(?:[a-z]+-){0,3}(?:password|passwd|pass|passphrase|requirepass) ["']?([^\s"'`]{4,})"#),
    ("credential", r#"(?i)(?:secret|token|credentials?|(?:api|access|secret|private|signing|encryption|license|master|auth|app|account)[_ -]?key|(?-i:_KEY)|secret_key_base|\bdsn)["'*`]{0,3}\s?(?:=>|:=|[=:|]| is )[*\s]{0,4}["'`]?([^\s"'`|]{8,})"#),
    ("credential in a flag", r#"(?i)(?:^|[\s`])--(?:[a-z]+-){0,3}(?:token|secret|key|apikey) ["']?([^\s"'`]{8,})"#),
    ("auth header", r#"(?i)(?:\bbearer|\bauthorization:|\bcookie: \w+=) ?([\w+/=.~-]{16,})"#),
];
