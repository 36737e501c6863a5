//! Sharing out memory: one alternative for each asset, for the least loss within a limit.

/// What one alternative costs and loses.
#[derive(Clone, Copy)]
pub struct Offer {
    pub bytes: u64,
    pub loss: f64,
}

/// The index of each asset's alternative, or the least memory that all could take if that is over `limit`.
///
/// Every asset starts at its smallest, and the upgrades that save the most loss for each byte are bought
/// first. That is the best possible but for the last few bytes, and a change to one asset moves only the
/// others that were on the verge of an upgrade.
pub fn allocate(assets: &[Vec<Offer>], limit: u64) -> Result<Vec<usize>, u64> {
    let ladders: Vec<_> = assets.iter().map(|offers| worthwhile(offers)).collect();
    let mut chosen: Vec<_> = ladders.iter().map(|ladder| ladder[0]).collect();
    let least = assets.iter().zip(&chosen).map(|(offers, &index)| offers[index].bytes).sum();
    let mut spare = limit.checked_sub(least).ok_or(least)?;

    let mut upgrades = Vec::new();
    for (asset, ladder) in ladders.iter().enumerate() {
        upgrades.extend(
            ladder.windows(2).map(|pair| (gain(&assets[asset], pair[0], pair[1]), asset, pair[0], pair[1])),
        );
    }
    upgrades.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut passed_over = Vec::new();
    for (_, asset, from, to) in upgrades {
        if chosen[asset] == from {
            match spare.checked_sub(assets[asset][to].bytes - assets[asset][from].bytes) {
                Some(left) => (spare, chosen[asset]) = (left, to),
                None => passed_over.push(asset),
            }
        }
    }
    // An asset whose upgrade was too dear may afford a lesser one.
    for asset in passed_over {
        let offers = &assets[asset];
        let most = offers[chosen[asset]].bytes + spare;
        let affordable = (0..offers.len()).filter(|&index| offers[index].bytes <= most);
        chosen[asset] =
            affordable.min_by(|&a, &b| offers[a].loss.total_cmp(&offers[b].loss)).unwrap_or(chosen[asset]);
        spare = most - offers[chosen[asset]].bytes;
    }
    Ok(chosen)
}

fn gain(offers: &[Offer], from: usize, to: usize) -> f64 {
    (offers[from].loss - offers[to].loss) / (offers[to].bytes - offers[from].bytes) as f64
}

/// The alternatives on the lower convex hull, from the smallest: each step gains less a byte than the last.
fn worthwhile(offers: &[Offer]) -> Vec<usize> {
    let mut order: Vec<_> = (0..offers.len()).collect();
    order.sort_by(|&a, &b| {
        offers[a].bytes.cmp(&offers[b].bytes).then(offers[a].loss.total_cmp(&offers[b].loss))
    });
    let mut hull: Vec<usize> = Vec::new();
    for next in order {
        if hull.last().is_some_and(|&last| offers[next].loss >= offers[last].loss) {
            continue;
        }
        while let [.., before, last] = hull[..]
            && gain(offers, before, last) <= gain(offers, last, next)
        {
            hull.pop();
        }
        hull.push(next);
    }
    hull
}
