//! Writes keys for whatever the manifest's container has beyond the built one.

use super::{command, variables};
use crate::base::json::{Value, json};
use crate::import::duration;
use crate::import::json::{entries, has_only, items, put, text};

pub fn absorb(wanted: &Value, built: &Value, keys: &mut Value) {
    for (field, key) in [("image", "image"), ("imagePullPolicy", "pull_policy"), ("workingDir", "workdir")] {
        if wanted[field] != built[field] {
            put(keys, &[key], wanted[field].clone());
        }
    }
    let runs = command::keys(wanted);
    if runs != command::keys(built) && command::is_well_formed(wanted) {
        entries(&runs).for_each(|(key, value)| put(keys, &[key], value.clone()));
    }
    variables::absorb(wanted, built, keys);
    resources(wanted, built, keys);

    let sources: Option<Vec<_>> = items(&wanted["envFrom"]).iter().map(bulk_source).collect();
    put(keys, &["env_from"], sources.filter(|sources| !sources.is_empty()));
    ports(wanted, built, keys);
    for kind in ["startup", "readiness", "liveness"] {
        let field = format!("{kind}Probe");
        if wanted[&field] != built[&field] {
            put(keys, &["probes", kind], probe(&wanted[&field]));
        }
    }

    if wanted["tty"] == true && wanted["stdin"] == true {
        put(keys, &["tty"], true);
    }
    let (security, given) = (&wanted["securityContext"], &built["securityContext"]);
    if security["privileged"] != given["privileged"] {
        put(keys, &["privileged"], security["privileged"] == true);
    }
    let added = items(&security["capabilities"]["add"]).iter();
    let added: Vec<_> = added.filter(|it| !items(&given["capabilities"]["add"]).contains(it)).cloned().collect();
    put(keys, &["capabilities"], (!added.is_empty()).then_some(added));
}

fn bulk_source(source: &Value) -> Option<Value> {
    let (kind, reference) = entries(source).next()?;
    let key = match kind.as_str() {
        "secretRef" => "secret",
        "configMapRef" => "config_map",
        _ => return None,
    };
    (has_only(source, &[kind]) && has_only(reference, &["name", "optional"])).then(|| {
        let mut keys = json!({key: reference["name"]});
        put(&mut keys, &["optional"], reference["optional"].clone());
        keys
    })
}

pub fn resources(wanted: &Value, built: &Value, keys: &mut Value) {
    let bounds = |container: &Value, resource: &str| {
        ["requests", "limits"].map(|bound| container["resources"][bound][resource].clone())
    };
    let plain = |amount: Value| text(&amount).parse::<u32>().map_or(amount, Value::from);
    for (resource, _) in entries(&wanted["resources"]["requests"]) {
        if bounds(wanted, resource) == bounds(built, resource) {
            continue;
        }
        let [request, limit] = bounds(wanted, resource).map(plain);
        if request == limit {
            put(keys, &["resources", resource], request);
        } else {
            put(keys, &["resources", resource, "request"], request);
            put(keys, &["resources", resource, "limit"], limit);
        }
    }
}

pub fn ports(wanted: &Value, built: &Value, keys: &mut Value) {
    for port in items(&wanted["ports"]) {
        let number = &port["containerPort"];
        if !items(&built["ports"]).iter().any(|it| it["containerPort"] == *number) {
            let name = port["name"].as_str().map_or_else(|| format!("port-{number}"), str::to_owned);
            put(keys, &["ports", &name], number.clone());
        }
    }
}

fn probe(probe: &Value) -> Option<Value> {
    let mut keys = if let Some(http) = probe.get("httpGet") {
        json!({"http": http["path"].as_str().unwrap_or("/"), "port": http["port"]})
    } else if let Some(tcp) = probe.get("tcpSocket") {
        json!({"tcp": tcp["port"]})
    } else if let Some(grpc) = probe.get("grpc") {
        json!({"grpc": grpc["port"]})
    } else {
        json!({"exec": probe.get("exec")?["command"]})
    };
    for (field, key) in [("initialDelaySeconds", "delay"), ("periodSeconds", "period"), ("timeoutSeconds", "timeout")] {
        put(&mut keys, &[key], seconds(&probe[field]));
    }
    put(&mut keys, &["failures"], probe["failureThreshold"].clone());
    Some(keys)
}

pub fn seconds(number: &Value) -> Option<Value> {
    Some(duration(number.as_u64()?.try_into().ok()?))
}
