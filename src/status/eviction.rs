//! Workloads from which Kueue has taken their quota back.

use super::diagnosis::{Cause, Diagnosis, Outlook, brief};
use super::fields::{Condition, condition, name, words};
use super::holders::Owner;
use super::resource::Resource;
use super::subject::Subject;
use crate::base::json::Value;
use crate::base::wording::{counted, quoted};

const SLOW_START: &str = "run `pwc why` while it starts, to see what keeps its pods from being ready; \
                          if they only need longer, have Kueue's `waitForPodsReady` timeouts raised";

/// `now` is what keeps it from being admitted again.
pub fn preempted(subject: &Subject, admission: &Value, eviction: Condition, now: Diagnosis) -> Diagnosis {
    let preemptor = words(eviction.message, "(UID: {},").and_then(|[uid]| {
        let mut resources = [Resource::Admissions, Resource::AllAdmissions].into_iter();
        resources.find_map(|resource| subject.consult(resource).under(resource, uid).pop())
    });
    let by =
        preemptor.map_or("another workload".into(), |it| quoted(&Owner::of(it).seen_from(&subject.summary.namespace)));
    let (why, cure) = match condition(admission, "Preempted", true).unwrap_or_default().reason {
        "InClusterQueue" => ("it ranked lower in the same queue", "a higher `priority`"),
        "InCohortFairSharing" => ("its queue had more than its fair share", "staying within the queue's own quota"),
        "" => ("Kueue gave its quota away", "a higher `priority`"),
        _ => ("it ran on borrowed quota", "staying within the queue's own quota"),
    };
    Diagnosis {
        cause: Cause::Preempted,
        reason: format!("preempted by {by}"),
        outlook: Some(Outlook::Yes),
        ..now.clone()
    }
    .detail(format!("{why}{}", afterwards(&now)))
    .citing(admission, eviction.message)
    .cure(format!("nothing, as Kueue resumes it when there is room; {cure} makes this rarer"))
}

pub fn evicted(admission: &Value, eviction: Condition, now: Diagnosis) -> Diagnosis {
    let (why, cure) = match eviction.reason {
        "PodsReadyTimeout" => ("its pods were not all ready in time".to_owned(), Some(SLOW_START)),
        "AdmissionCheck" => ("an admission check asked for a retry".to_owned(), None),
        "NodeFailures" => ("its nodes failed".to_owned(), None),
        _ => (brief(eviction.message), None),
    };
    let requeue = &admission["status"]["requeueState"];
    let detail = match requeue["requeueAt"].as_str() {
        Some(time) if condition(admission, "Requeued", false).is_some() => format!("it rejoins the queue at {time}"),
        _ => format!("it is back in the queue{}", afterwards(&now)),
    };
    let mut diagnosis = Diagnosis::new(Cause::Evicted, Outlook::Maybe, format!("evicted, as {why}")).detail(detail);
    diagnosis.cure = cure.map(str::to_owned).or(now.cure);
    diagnosis.evidence = now.evidence.into_iter().filter(|it| it.says != eviction.message).collect();
    let retries = requeue["count"].as_u64().map(|count| format!("requeued {}", counted(count, "time")));
    diagnosis.citing(admission, eviction.message).citing(admission, retries.unwrap_or_default())
}

/// Until Kueue has looked at an evicted Workload again, it only repeats the eviction.
fn afterwards(now: &Diagnosis) -> String {
    let is_news = matches!(now.cause, Cause::WaitingForQuota | Cause::AdmissionCheck);
    if is_news { format!(", and it is now {}", now.reason) } else { String::new() }
}

pub fn deactivated(subject: &Subject, admission: &Value, eviction: Condition) -> Diagnosis {
    let (cause, reason) = match eviction.reason.trim_start_matches("DeactivatedDueTo") {
        "MaximumExecutionTimeExceeded" => (Cause::Timeout, "deactivated, as it used up Kueue's maximum execution time"),
        "RequeuingLimitExceeded" => (Cause::Deactivated, "deactivated, as its pods were too often not ready in time"),
        "AdmissionCheck" => (Cause::Deactivated, "deactivated, as an admission check rejected it"),
        _ => (Cause::Deactivated, "deactivated in Kueue"),
    };
    let (workload, namespace) = (name(admission), &subject.summary.namespace);
    let patch = format!("kubectl patch {} {workload} -n {namespace}", Resource::Admissions.api_name());
    Diagnosis::new(cause, Outlook::No, reason)
        .citing(admission, if eviction.message.is_empty() { "`spec.active` is false" } else { eviction.message })
        .cure(format!(r#"queue it again with `{patch} --type=merge -p '{{"spec":{{"active":true}}}}'`"#))
}
