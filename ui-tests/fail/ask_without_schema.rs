struct Review {
    stars: u8,
}

async fn review(agent: &dpt::Agent) -> dpt::Result<Review> {
    agent.ask::<Review>("Review the film.").await
}

fn main() {}
