//! Shares that outlived their expiry.

use super::prelude::*;
use crate::ops::share::knit::share::{self, ShareStatus};

pub const CHECK: Check = Check {
    id: "shares",
    title: "Shares",
    finds: "An expired share whose gist still exists",
    why: "An expired share still sits in its gist until it is revoked.",
    runs: &[Run::Setup(check)],
    ..Check::DEFAULT
};

fn check(SetupInput { store, .. }: &SetupInput, out: &mut Outcome) {
    for share in share::list(store).iter().filter(|share| share.status == ShareStatus::Expired && share.gist.is_some())
    {
        let message = format!("it expired {}; run `brain knit revoke {}`", store.clock.ago(share.expires), share.id);
        out.add(Finding::of_file(format!("share of {}", share.project), message));
    }
}
