//! The shapes of known tokens, and the places that hold a password. A pattern's first group, if it has one, is the secret.

/// A kind, its cues, and its expression. Every match holds one of the cues, which are separated by commas and compared
/// without case, so a text with none of them is spared that expression.
pub type Pattern = (&'static str, &'static str, &'static str);

/// In place of cues: the expression runs where a dot follows 24 word characters.
pub const AFTER_LONG_WORD: &str = "";

/// Tokens that their shape alone gives away.
pub const SHAPES: &[Pattern] = &[
    ("private key", "private key", r"(?s)-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(?:.*?-----END [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----|.*)"),
    ("private key", "putty-user-key", r"(?s)PuTTY-User-Key-File-\d:.*?(?:Private-MAC: *\w+|\z)"),
    ("age key", "age-secret-key", r"AGE-SECRET-KEY-1[0-9A-Z]{50,}"),
    ("AWS key", "akia,asia,abia,acca", r"(?:\b|_)((?:AKIA|ASIA|ABIA|ACCA)[0-9A-Z]{16})(?:\b|_)"),
    ("GitHub token", "ghp_,gho_,ghu_,ghs_,ghr_,github_pat_", r"(?:\b|_)((?:gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}))"),
    ("GitLab token", "glpat-,glrt-,gldt-,glptt-,glcbt-", r"(?:\b|_)(gl(?:pat|rt|dt|ptt|cbt)-[\w.-]{16,})"),
    ("API key", "sk-", r"(?:\b|_)(sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{16,}|[A-Za-z0-9]{20,}))"),
    ("Stripe key", "k_live_,k_test_,whsec_", r"(?:\b|_)((?:[sr]k_(?:live|test)_|whsec_)[A-Za-z0-9]{12,})"),
    ("Slack token", "xox,xapp-", r"(?:\b|_)((?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,})"),
    ("webhook address", "hooks.slack.com,/api/webhooks", r"https://(?:hooks\.slack\.com/(?:services|workflows)|(?:\w+\.)?discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})"),
    ("Google key", "aiza,ya29.,gocspx-", r"(?:\b|_)((?:AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}))"),
    ("registry token", "npm_,pypi-,rubygems_,dckr_pat_,cio", r"(?:\b|_)((?:npm_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}|rubygems_[0-9a-f]{40,}|dckr_pat_[\w-]{20,}|cio[A-Za-z0-9]{32}\b))"),
    ("API key", "hf_,gsk_,xai-,r8_,pplx-,lin_api_,ntn_,secret_,sbp_,glsa_,dapi,shp,_v1_,nfp_,key-", r"(?:\b|_)((?:hf_|gsk_|xai-|r8_|pplx-|lin_api_|ntn_|secret_|sbp_|glsa_|dapi|shp(?:at|ss|ca|pa)_|do[opr]_v1_|nfp_|key-)[A-Za-z0-9]{30,})"),
    ("API key", "hvs.,hvb.,dp.pt.,dp.st.,sq0,sntry,pmak-,nrak-,atatt3,pscale_,tskey-,figd_,fo1_,sb_secret_", r"(?:\b|_)((?:hv[sb]\.|dp\.(?:pt|st)\.|sq0(?:atp|csp)-|sntry[su]_|PMAK-|NRAK-|ATATT3|pscale_(?:pw|tkn)_|tskey-|figd_|fo1_|sb_secret_)[\w.=-]{20,})"),
    ("SendGrid key", "sg.", r"(?:\b|_)(SG\.[\w-]{16,}\.[\w-]{16,})"),
    ("Twilio key", "sk0,sk1,sk2,sk3,sk4,sk5,sk6,sk7,sk8,sk9,ska,skb,skc,skd,ske,skf", r"(?:\b|_)(SK[0-9a-f]{32})(?:\b|_)"),
    ("Mailchimp key", "0-us,1-us,2-us,3-us,4-us,5-us,6-us,7-us,8-us,9-us,a-us,b-us,c-us,d-us,e-us,f-us", r"(?:\b|_)([0-9a-f]{32}-us\d{1,2})(?:\b|_)"),
    ("Telegram token", ":aa", r"\d{8,10}:AA[\w-]{30,}"),
    ("Discord token", AFTER_LONG_WORD, r"(?:\b|_)([MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,})"),
    ("JSON web token", ".eyj", r"(?:\b|_)(eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]{8,})"),
    ("share code", "knit1-", r"(?:\b|_)(knit1-[0-9a-z]+-[\w-]{40,})"),
];

/// Places where whatever stands is a secret, unless it is a placeholder.
pub const SLOTS: &[Pattern] = &[
    ("password in an address", "@", r"\b[a-zA-Z][\w+.-]{0,30}://[^\s:/@]{0,200}:([^\s/]{1,200})@[\w\[]"),
    ("password in an address", "@", r"\b[a-zA-Z][\w+.-]{0,30}://[^\s:/@]{1,200}:(\d*[^\s/@\d][^\s@]{1,200})@[\w\[]"),
    ("password in a connection string", "password=,pwd=", r#"(?i);\s?(?:password|pwd)=([^\n;"'`]{1,100});"#),
    ("password", "passw,passph,_pass,_pwd", r#"(?i)(?:password|passwd|passphrase|_pass|_pwd)["']?\s?=\s?["']([^"'\n]{4,100})["']"#),
    ("password", "password,passphrase", r"(?i)\b(?:password|passphrase)(?: (?:for|of|to|on) [^\n.:`]{1,40}?)? is `([^`\n]* [^`\n]*)`"),
    ("password", "passw,passph", r#"(?i)^[ \t*-]*(?:[a-z]+[ _]){0,2}(?:password|passwd|passphrase)\**: *\**["'`]?([a-z]{6,40})["'`]?\.?\r?$"#),
    ("credential", "token=,key=", r#"(?:^|[\s`])[A-Z0-9_]*(?:TOKEN|API_?KEY|SECRET_KEY|ACCESS_KEY)=["']?([\w+/=-]{16,})"#),
    ("token in an address", "@", r"\bhttps?://([A-Za-z0-9_]{24,200})@\w"),
    ("password in a connection string", "@tcp(,@unix(", r"\b[\w.-]{1,60}:([^\s:@]{1,200})@(?:tcp|unix)\("),
    ("password in a connection string", "password=,pwd=,key=", r#"(?i);\s?(?:password|pwd|accountkey|sharedaccesskey)=([^\s;"'`]+)"#),
    ("signature in an address", "sig=,signature=,key=,auth=,code=", r"(?i)[?&](?:sig|signature|x-amz-signature|key|auth|code)=([\w%+/=.-]{20,})"),
    ("auth header", "authorization", r#"(?i)\bauthorization["']?\s?[:=]\s?["']?(?:basic|bearer|token|apikey|digest) +([^\s"'`]{6,})"#),
    ("password in a flag", "passw,passph,requirepass", r#"(?i)(?:^|[\s`])--?(?:[a-z]+-){0,3}(?:password|passwd|passphrase|requirepass)=["']?([^\s"'`]+)"#),
    ("password in a flag", "-u", r#"\b(?:curl|wget|http)\b[^\n]{0,300}?\s(?:-u|--user)[ =]?["']?[^\s:"']{1,100}:([^\s"'`]+)"#),
    ("password in a flag", "mysql,mariadb", r#"\b(?:mysql\w*|mariadb)\b[^\n]{0,300}?\s-p["']?([^\s"'`]{3,})"#),
    ("password in a flag", "sshpass,redis-cli,docker login,mongo", r#"\b(?:sshpass -p ?|redis-cli\b[^\n]{0,200}?\s-a |(?:docker login|mongo\w*)\b[^\n]{0,200}?\s-p )["']?([^\s"'`]+)"#),
    ("password", "identified by,password", r#"(?i)\b(?:identified by|with password|encrypted password) ["']([^"'\n]+)["']"#),
    ("password", "passw,passph,_pass=,_pwd=,secret=", r#"(?:^|[\s`])[A-Z0-9_]*(?:PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD|SECRET)=["']?([^\s"'`]{4,})"#),
    ("password in an address", "…", r"\b[a-zA-Z][\w+.-]{0,30}://[^\s:/@]{1,200}:(\d*[^\s/@\d][^\s/@]{0,200}?)(?u:…)"),
    ("password in a flag", "sqlcmd,bcp,osql,isql", r#"(?i:\b(?:sqlcmd|bcp|osql|isql))\b[^\n]{0,300}?\s[-/]P ?["']?([^\s"'`]{3,})"#),
    ("password in a flag", "ldap", r#"\bldap[a-z]+\b[^\n]{0,300}?\s-w ?["']?([^\s"'`]{3,})"#),
    ("password in a flag", "htpasswd", r#"\bhtpasswd -[a-zA-Z]*b[a-zA-Z]* \S+ \S+ ["']?([^\s"'`]{3,})"#),
    ("password", "chpasswd", r#"["' ][\w.-]{1,40}:([^\s"'`|]{3,})["']? ?\| ?(?:sudo )?chpasswd"#),
    ("password", "securestring", r#"(?i)ConvertTo-SecureString (?:-String )?["']([^"'\n]{3,})["']"#),
    ("password", "machine ", r"\bmachine +[\w.-]+\s+login +\S+\s+password +([^\s`]+)"),
    ("password in a pgpass line", "0:,1:,2:,3:,4:,5:,6:,7:,8:,9:,*:", r#"(?:^|[\s`"'])[\w.*-]{1,100}:(?:\d{4,5}|\*):[a-zA-Z*][\w.-]{0,63}:[a-zA-Z*][\w.@-]{0,63}:([^\s`"']{3,})"#),
];
