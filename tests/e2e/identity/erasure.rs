use vitrine_domain::Time;

use super::Site;
use crate::harness::event;

const HISTORY: &str = "\
timestamp,visitor_id,user_id,type,product_id
2024-06-01T10:00:00Z,old-laptop,,view,p1
2024-06-01T10:05:00Z,old-laptop,ann,purchase,p1
2024-06-01T10:00:00Z,stranger,,view,p2
";

#[test]
fn erasing_a_user_erases_every_browser_that_was_seen_with_them() {
    let site = Site::with_history(HISTORY);
    let shop = &site.shop;
    // The phone signs in before it has any history, and the tablet never sends a sign-in.
    site.sign_in("phone", "ann");
    shop.record("phone", "VIEW", "p3");
    shop.record("tablet", "VIEW", "p4");
    site.send_as("ann", event("tablet", "VIEW", "p5"));
    site.send_as("bo", event("tablet", "VIEW", "p6"));
    assert_eq!(shop.admin.get("/v1/profile/export?userId=ann")["browserCount"], 3);

    site.erase("userId=ann");

    for who in ["userId=ann", "visitorId=old-laptop", "visitorId=phone", "visitorId=tablet"] {
        assert_eq!(shop.admin.send("GET", &format!("/v1/profile/export?{who}"), None).0, 404, "{who}");
    }
    assert_eq!(
        [shop.history("visitorId=stranger").unwrap(), shop.history("userId=bo").unwrap()],
        [["p2"], ["p6"]]
    );

    shop.record("phone", "VIEW", "p7");
    site.erase("userId=ann");
    assert_eq!(shop.history("visitorId=phone").unwrap(), ["p7"], "the browser is no longer known as theirs");
}

#[test]
fn a_user_who_returns_after_an_erasure_is_known_by_their_browser_again() {
    let site = Site::with_history(HISTORY);
    site.erase("userId=ann");
    site.import(&format!("{HISTORY}{},old-laptop,ann,view,p3\n", Time::now().0));
    assert_eq!(site.shop.admin.get("/v1/profile/export?userId=ann")["browserCount"], 1);
    assert_eq!(site.shop.history("visitorId=old-laptop"), None, "what was erased is not imported again");
}
